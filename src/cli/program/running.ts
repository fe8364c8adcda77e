import type { Command } from 'commander';
import { CONFIG, collected, type Exit, PLAN, wholeNumber } from './common.js';
import { withExamples } from './examples.js';

const ALLOW = ['--allow <id>', 'waive one finding of the gate; may be repeated', collected] as const;
const ISSUE = ['--issue <issue>', 'draft the plan from this issue, by its number or address'] as const;

/** The commands that write a plan, start it and steer it. */
export function defineRunning(program: Command, exit: Exit): void {
  withExamples(program.command('plan'), {
    'pilot plan "Add tags to posts"': 'Draft plan.md from a goal',
    'pilot plan --issue 12 --out tags.md': 'Draft a plan from an issue',
  })
    .summary('have an agent draft a plan')
    .description('have the designer read the repository and write a plan for you to edit')
    .argument('[goal]', 'what you want, in your own words')
    .option(...ISSUE)
    .option('--out <file>', 'where to write it (default: plan.md or issue-N.md, or the next free name)')
    .option(...CONFIG)
    .option('--script <file>', 'replace the model with a script')
    .action(async (goal, options) => exit(await (await import('../commands/plan.js')).plan(goal, options)));

  withExamples(program.command('check'), {
    'pilot check plan.md': 'List the tasks, with their order and criteria',
  })
    .summary('show how a plan is read')
    .description('show how a plan is read, before any quota is spent')
    .argument('<plan>', "the plan's file")
    .option('--json', 'print JSON')
    .option(...CONFIG)
    .action(async (plan, options) => exit(await (await import('../commands/check.js')).check(plan, options)));

  defineRun(program, exit);

  withExamples(program.command('answer'), {
    'pilot answer 1-2 --note "Keep the old rows"': "Answer an agent's question",
    'pilot answer 1-2 --allow 3f9c01ab': 'Waive a finding, by the id that the stop shows',
    'pilot answer run --approve': 'Say yes to a stop of the whole run',
  })
    .summary("reply to a task's stop")
    .description("reply to a task's stop, for a live run or the next one; exits 1 when the reply is refused")
    .argument('<id>', 'the task\'s id, or "run" for a stop of the whole run')
    .argument('[plan]', "the plan's file (default: the one in which that task has stopped)")
    .option('--note <text>', 'your answer, or a message for the agent')
    .option(...ALLOW)
    .option('--approve', 'say yes to what the stop asks, or that you have done a task of your own')
    .option('--stop <name>', 'refuse the reply unless it is still this stop that waits')
    .action(async (id, plan, options) => exit(await (await import('../commands/answer.js')).answer(id, plan, options)));

  withExamples(program.command('pause'), {
    'pilot pause': 'End the run in good order; `pilot run` goes on with it',
  })
    .summary('end a run after its current step')
    .description('end a run when its current step has ended')
    .argument(...PLAN)
    .action(async (plan) => exit(await (await import('../commands/pause.js')).pause(plan)));
}

function defineRun(program: Command, exit: Exit): void {
  withExamples(program.command('run'), {
    'pilot run plan.md': 'Start a plan, or go on with it',
    'pilot run plan.md --script rehearsal.toml': 'Rehearse it for free, with the scripted model',
    'pilot run plan.md --detach --wait --at 23:00 --until 07:00': 'Run tonight, without this terminal',
    'pilot run api.md ui.md --stack': 'Run two plans, the second on the work of the first',
    'pilot run plan.md --note "Keep the old rows"': 'Go on after a stop, with a message for the agent',
    'pilot run --issue 12 --publish': 'Take an issue to pull requests',
  })
    .summary('start or resume a plan')
    .description('start or resume a plan; exits 0 when finished, 2 when stopped or paused, 1 on an error')
    .argument('[plan...]', "the plan's file (default: the one that was run last); several are a queue")

    .optionsGroup('Options for what to run:')
    .option('--goal <text>', 'draft the plan for this goal, and run it unless it has a question for you')
    .option(...ISSUE)
    .option('--stack', 'start each plan on the finished work of the one before')
    .option('--restart', 'archive the run so far and start again under new branch names')
    .option('--script <file>', 'replace the model with a script; remembered until --restart')
    .option(...CONFIG)

    .optionsGroup('Options for while you are away:')
    .option('--detach', 'go on without this terminal, once the quick checks have passed')
    .option('--at <time>', 'check now, and start at this time, such as 23:00')
    .option('--until <time>', 'pause at the first step boundary after this time, such as 07:00')
    .option('--wait', 'stay alive at a stop, serve the page, and go on as soon as you answer')
    .option('--keep-going', 'go on past what needs only your yes, and list it at the end')
    .option('--publish', 'open the pull requests when the run ends; as drafts if the plan has stopped')

    .optionsGroup('Options for speed:')
    .option('--jobs <n>', 'how many independent tasks run side by side (default: 1)', wholeNumber(64))
    .option('--ahead', 'while a task is reviewed, start the next on its gated tree')

    .optionsGroup('Options after a stop:')
    .option('--note <text>', 'a message for the next agent')
    .option('--approve', 'accept changes to the plan and the config, and pass a stop that asks for approval')
    .option(...ALLOW)
    .option('--stop <name>', 'reply to this stop alone, as the command in `pilot status` does')

    .optionsGroup('Other options:')
    .helpOption(true)
    .action(async (plan, options) => exit(await (await import('../commands/run.js')).run(plan, options)));
}
