import { type Command, InvalidArgumentError, Option } from 'commander';
import { PINNED_TOOLS } from '../config/tools.js';
import { ownVersion } from '../support/shipped.js';

const PLAN = ['[plan]', "the plan's file (default: the one that was run last)"] as const;
const CONFIG = ['--config <file>', 'the config (default: koryluspilot.toml at the top of the repository)'] as const;
const ALLOW = ['--allow <id>', 'waive one finding of the gate; may be repeated'] as const;
const ISSUE = ['--issue <issue>', 'draft the plan from this issue, by its number or address'] as const;

/** Each command's file is loaded only when it is called, so that pilot starts quickly. */
export function defineCommands(program: Command, exit: (code: number) => void): void {
  program
    .description('Works through a plan with coding agents, and leaves a stack of reviewed branches and a report.')
    .version(ownVersion());

  program
    .command('demo')
    .description('run a small example plan with the scripted model; needs no account')
    .addOption(new Option('--image <image>', 'an image with git and Node 20 or later').env('PILOT_DEMO_IMAGE'))
    .action(async (options) => exit(await (await import('./commands/demo.js')).demo(options)));

  program
    .command('init')
    .description("write a config from what the repository's own files say")
    .addOption(new Option('--image <image>', "an image with the project's tools and git").conflicts('dockerfile'))
    .option('--dockerfile <file>', 'a Dockerfile that builds one')
    .addOption(new Option('--implementer <tool>', 'who writes the code (default: claude)').choices(PINNED_TOOLS))
    .addOption(new Option('--reviewer <tool>', 'who reviews it (default: codex)').choices(PINNED_TOOLS))
    .option('-y, --yes', 'ask nothing')
    .action(async (options) => exit(await (await import('./commands/init.js')).init(options)));

  program
    .command('login')
    .description("sign a role's agent CLI in")
    .argument('<role>', 'a role of the config')
    .option(...CONFIG)
    .action(async (role, options) => exit(await (await import('./commands/login.js')).login(role, options)));

  program
    .command('plan')
    .description('have the designer read the repository and write a plan for you to edit')
    .argument('[goal]', 'what you want, in your own words')
    .option(...ISSUE)
    .option('--out <file>', 'where to write it (default: plan.md or issue-N.md, or the next free name)')
    .option(...CONFIG)
    .option('--script <file>', 'replace the model with a script')
    .action(async (goal, options) => exit(await (await import('./commands/plan.js')).plan(goal, options)));

  program
    .command('check')
    .description('show how a plan is read, before any quota is spent')
    .argument('<plan>', "the plan's file")
    .option('--json', 'print JSON')
    .option(...CONFIG)
    .action(async (plan, options) => exit(await (await import('./commands/check.js')).check(plan, options)));

  program
    .command('image')
    .description('build the sandbox image for Kubernetes, and push it to kubernetes.repository')
    .option('--no-push', 'only build it and print its name')
    .option(...CONFIG)
    .action(async (options) => exit(await (await import('./commands/image.js')).image(options)));

  program
    .command('run')
    .description('start or resume a plan; exits 0 when finished, 2 when stopped or paused, 1 on an error')
    .argument('[plan...]', "the plan's file (default: the one that was run last); several are a queue")
    .option('--approve', 'accept changes to the plan and the config, and pass a stop that asks for approval')
    .option('--note <text>', 'a message for the next agent')
    .option(...ALLOW, collected)
    .option('--stop <name>', 'reply to this stop alone, as the command in `pilot status` does')
    .option('--restart', 'archive the run so far and start again under new branch names')
    .option(...CONFIG)
    .option('--jobs <n>', 'how many independent tasks run side by side (default: 1)', wholeNumber(64))
    .option('--ahead', 'while a task is reviewed, start the next on its gated tree')
    .option('--keep-going', 'go on past what needs only your yes, and list it at the end')
    .option('--wait', 'stay alive at a stop, serve the page, and go on as soon as you answer')
    .option('--detach', 'go on without this terminal, once the quick checks have passed')
    .option('--at <time>', 'check now, and start at this time, such as 23:00')
    .option('--stack', 'start each plan on the finished work of the one before')
    .option('--until <time>', 'pause at the first step boundary after this time, such as 07:00')
    .option('--goal <text>', 'draft the plan for this goal, and run it unless it has a question for you')
    .option(...ISSUE)
    .option('--publish', 'open the pull requests when the run ends; as drafts if the plan has stopped')
    .option('--script <file>', 'replace the model with a script; remembered until -restart')
    .action(async (plan, options) => exit(await (await import('./commands/run.js')).run(plan, options)));

  program
    .command('answer')
    .description("reply to a task's stop, for a live run or the next one; exits 1 when the reply is refused")
    .argument('<id>', 'the task\'s id, or "run" for a stop of the whole run')
    .argument('[plan]', "the plan's file (default: the one in which that task has stopped)")
    .option('--note <text>', 'your answer, or a message for the agent')
    .option(...ALLOW, collected)
    .option('--approve', 'say yes to what the stop asks, or that you have done a task of your own')
    .option('--stop <name>', 'refuse the reply unless it is still this stop that waits')
    .action(async (id, plan, options) => exit(await (await import('./commands/answer.js')).answer(id, plan, options)));

  program
    .command('status')
    .description('show where a plan stands, and why it stopped')
    .argument(...PLAN)
    .option('--all', 'list every plan on this machine, with what needs you first')
    .option('--json', 'print JSON')
    .action(async (plan, options) => exit(await (await import('./commands/status.js')).status(plan, options)));

  program
    .command('report')
    .description('serve the report, live while a run is going, and save your answers')
    .argument(...PLAN)
    .option('--addr <host:port>', 'where to listen (default: report.addr, 127.0.0.1:4190)')
    .action(async (plan, options) => exit(await (await import('./commands/report.js')).report(plan, options)));

  program
    .command('redo')
    .description('have the next run do a task again; later tasks are replayed')
    .argument('<id>', "the task's id")
    .argument(...PLAN)
    .option('--note <text>', 'what to do differently')
    .action(async (id, plan, options) => exit(await (await import('./commands/restack.js')).redo(id, plan, options)));

  program
    .command('amend')
    .description('have the next run change a finished task, keeping its work; later tasks are replayed')
    .argument('<id>', "the task's id")
    .argument(...PLAN)
    .option('--note <text>', 'what to change')
    .action(async (id, plan, options) => exit(await (await import('./commands/restack.js')).amend(id, plan, options)));

  program
    .command('drop')
    .description('take a task out of the stack, and replay and gate those after it')
    .argument('<id>', "the task's id")
    .argument(...PLAN)
    .action(async (id, plan) => exit(await (await import('./commands/restack.js')).drop(id, plan)));

  program
    .command('sync')
    .description('move the stack onto the current base, less the tasks that are merged')
    .argument(...PLAN)
    .action(async (plan) => exit(await (await import('./commands/restack.js')).sync(plan)));

  program
    .command('publish')
    .description('push the stack, and open or update a pull request for each task')
    .argument(...PLAN)
    .option('--single', 'one pull request for the whole plan')
    .option('--push-only', 'only push the branches; needs no forge')
    .option('--dry-run', 'only show what would be done')
    .option('-y, --yes', 'do not ask first')
    .action(async (plan, options) => exit(await (await import('./commands/publish.js')).publish(plan, options)));

  program
    .command('address')
    .description('amend tasks for the review comments and failed checks on their requests, then push and reply')
    .argument(...PLAN)
    .option('--dry-run', 'only list what would be taken up')
    .action(async (plan, options) => exit(await (await import('./commands/address.js')).address(plan, options)));

  program
    .command('pause')
    .description('end a run when its current step has ended')
    .argument(...PLAN)
    .action(async (plan) => exit(await (await import('./commands/pause.js')).pause(plan)));

  program
    .command('usage')
    .description('show how much of each quota is used, and when its cap will be reached')
    .option('--json', 'print JSON')
    .option(...CONFIG)
    .action(async (options) => exit(await (await import('./commands/usage.js')).usage(options)));

  program
    .command('logs')
    .description("show the agents' work as a transcript")
    .argument(...PLAN)
    .option('-f, --follow', 'start at the latest attempt, and follow until the run ends')
    .option('--task <id>', 'show only this task')
    .action(async (plan, options) => exit(await (await import('./commands/logs.js')).logs(plan, options)));

  program
    .command('shell')
    .description("open a shell in a role's sandbox; edits to a stopped task go through the gate on resume")
    .argument(...PLAN)
    .option('--task <id>', 'which task, when several have stopped')
    .option('--role <role>', 'whose sandbox (default: the role that the stop names)')
    .action(async (plan, options) => exit(await (await import('./commands/shell.js')).shell(plan, options)));

  program
    .command('doctor')
    .description('try all that a night needs, without spending quota; exits 1 when something fails')
    .option(
      '--replay <n>',
      "instead, show what the gate's diff checks would have said about n commits",
      wholeNumber(9999),
    )
    .addOption(
      new Option('--fix', 'mend the config where the evidence shows how; asks for each change').conflicts('replay'),
    )
    .option('-y, --yes', 'with --fix, take the changes without asking')
    .option('--json', 'print JSON')
    .option(...CONFIG)
    .action(async (options) => exit(await (await import('./commands/doctor.js')).doctor(options)));

  program
    .command('clean')
    .description("remove a plan's containers, volumes and clones, and offer to remove its merged branches")
    .argument(...PLAN)
    .option('--all', 'those of every plan of this repository')
    .option('--branches', 'remove the merged branches without asking')
    .option(...CONFIG)
    .action(async (plan, options) => exit(await (await import('./commands/clean.js')).clean(plan, options)));

  handOver(program, 'flow', 'pass a plan between interactive agents that you keep open').action(async (args) =>
    exit(await (await import('./commands/flow.js')).flow('pilot flow', args)),
  );

  handOver(program, 'lint', 'check the style of Japanese text in comments and Markdown').action(async (args) =>
    exit(await (await import('./commands/lint.js')).lint('pilot lint', args)),
  );
}

/** A command that is also a program of its own, and so reads its arguments itself. */
function handOver(program: Command, name: string, description: string): Command {
  return program.command(name).description(description).argument('[args...]').allowUnknownOption().helpOption(false);
}

function collected(id: string, ids: string[] = []): string[] {
  return [...ids, id];
}

function wholeNumber(most: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
  };
}
