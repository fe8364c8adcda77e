import type { Command } from 'commander';
import { CONFIG, type Exit, PLAN } from './common.js';
import { withExamples } from './examples.js';

const TASK = ['<id>', "the task's id"] as const;

/** The commands that change a finished stack, publish it and clear up after it. */
export function defineStack(program: Command, exit: Exit): void {
  withExamples(program.command('amend'), {
    'pilot amend 1-2 --note "Sort the tags by name" && pilot run': 'Ask for a change, and have it made',
  })
    .summary('have a finished task changed')
    .description('have a run change a finished task, keeping its work; later tasks are replayed')
    .argument(...TASK)
    .argument(...PLAN)
    .option('--note <text>', 'what to change')
    .action(async (id, plan, options) => exit(await (await import('../commands/restack.js')).amend(id, plan, options)));

  withExamples(program.command('redo'), {
    'pilot redo 1-2 --note "Use a join table" && pilot run': 'Throw the work away, and have it done anew',
  })
    .summary('have a task done again')
    .description('have a run do a task again; later tasks are replayed')
    .argument(...TASK)
    .argument(...PLAN)
    .option('--note <text>', 'what to do differently')
    .action(async (id, plan, options) => exit(await (await import('../commands/restack.js')).redo(id, plan, options)));

  withExamples(program.command('drop'), {
    'pilot drop 1-2': 'Keep the other tasks, without this one',
  })
    .summary('take a task out of the stack')
    .description('take a task out of the stack, and replay and gate those after it')
    .argument(...TASK)
    .argument(...PLAN)
    .action(async (id, plan) => exit(await (await import('../commands/restack.js')).drop(id, plan)));

  withExamples(program.command('sync'), {
    'pilot sync': 'Catch up after the base branch has moved',
  })
    .summary('move the stack onto the current base')
    .description('move the stack onto the current base, less the tasks that are merged')
    .argument(...PLAN)
    .action(async (plan) => exit(await (await import('../commands/restack.js')).sync(plan)));

  withExamples(program.command('publish'), {
    'pilot publish --dry-run': 'See what would be pushed and opened',
    'pilot publish --single --yes': 'Open one pull request for the whole plan',
  })
    .summary('push the stack, and open pull requests')
    .description('push the stack, and open or update a pull request for each task')
    .argument(...PLAN)
    .option('--single', 'one pull request for the whole plan')
    .option('--push-only', 'only push the branches; needs no forge')
    .option('--dry-run', 'only show what would be done')
    .option('-y, --yes', 'do not ask first')
    .action(async (plan, options) => exit(await (await import('../commands/publish.js')).publish(plan, options)));

  withExamples(program.command('address'), {
    'pilot address --dry-run': 'List the comments and failed checks that wait',
    'pilot address': 'Have them dealt with',
  })
    .summary("answer the pull requests' reviews")
    .description('amend tasks for the review comments and failed checks on their requests, then push and reply')
    .argument(...PLAN)
    .option('--dry-run', 'only list what would be taken up')
    .action(async (plan, options) => exit(await (await import('../commands/address.js')).address(plan, options)));

  withExamples(program.command('clean'), {
    'pilot clean': 'Free the space that the last plan takes',
    'pilot clean --all --branches': 'Do so for every plan, and remove the merged branches',
  })
    .summary("remove a plan's containers and clones")
    .description("remove a plan's containers, volumes and clones, and offer to remove its merged branches")
    .argument(...PLAN)
    .option('--all', 'those of every plan of this repository')
    .option('--branches', 'remove the merged branches without asking')
    .option(...CONFIG)
    .action(async (plan, options) => exit(await (await import('../commands/clean.js')).clean(plan, options)));
}
