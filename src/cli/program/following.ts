import type { Command } from 'commander';
import { CONFIG, type Exit, PLAN } from './common.js';
import { withExamples } from './examples.js';

/** The commands that look into a run, live or ended. */
export function defineFollowing(program: Command, exit: Exit): void {
  withExamples(program.command('status'), {
    'pilot status': 'See the tasks of the last plan, and the command that goes on',
    'pilot status --all': 'See what needs you, in all your repositories',
  })
    .summary('show where a plan stands')
    .description('show where a plan stands, and why it stopped')
    .argument(...PLAN)
    .option('--all', 'list every plan on this machine, with what needs you first')
    .option('--json', 'print JSON')
    .action(async (plan, options) => exit(await (await import('../commands/status.js')).status(plan, options)));

  withExamples(program.command('report'), {
    'pilot report': 'Print an address to open in your browser',
    'pilot report plan.md --addr 127.0.0.1:4191': 'Serve one plan on another port',
  })
    .summary('serve the report, and save your answers')
    .description('serve the report, live while a run is going, and save your answers')
    .argument(...PLAN)
    .option('--addr <host:port>', 'where to listen (default: report.addr, 127.0.0.1:4190)')
    .action(async (plan, options) => exit(await (await import('../commands/report.js')).report(plan, options)));

  withExamples(program.command('logs'), {
    'pilot logs -f': 'Watch the agents work',
    'pilot logs --task 1-2': 'Read what they did for one task',
  })
    .description("show the agents' work as a transcript, with each gate that failed")
    .argument(...PLAN)
    .option('-f, --follow', 'start at the latest attempt, and follow until the run ends')
    .option('--task <id>', 'show only this task')
    .action(async (plan, options) => exit(await (await import('../commands/logs.js')).logs(plan, options)));

  withExamples(program.command('usage'), {
    'pilot usage': "See whether tonight's quota will last",
  })
    .summary('show how much of each quota is used')
    .description('show how much of each quota is used, and when its cap will be reached')
    .option('--json', 'print JSON')
    .option(...CONFIG)
    .action(async (options) => exit(await (await import('../commands/usage.js')).usage(options)));

  withExamples(program.command('shell'), {
    'pilot shell': 'Mend the stopped task by hand',
    'pilot shell --task 1-2 --role implementer': 'Choose the task and the sandbox',
  })
    .summary("open a shell in a role's sandbox")
    .description("open a shell in a role's sandbox; edits to a stopped task go through the gate on resume")
    .argument(...PLAN)
    .option('--task <id>', 'which task, when several have stopped')
    .option('--role <role>', 'whose sandbox (default: the role that the stop names)')
    .action(async (plan, options) => exit(await (await import('../commands/shell.js')).shell(plan, options)));
}
