import { type Command, InvalidArgumentError, Option } from 'commander';
import { durationSchema } from '../../config/duration.js';
import { ROLES } from '../../flow/state.js';
import { withExamples } from './examples.js';

const PLAN = ['<plan>', "the plan's file"] as const;

/** Defines `pilot flow` or `korylusflow`, and returns its commands for the caller to give them actions. */
export function defineFlow(program: Command): Record<'wait' | 'done' | 'status' | 'report', Command> {
  const name = program.name();
  const role = new Option('--role <role>', 'who is calling').choices(ROLES).makeOptionMandatory();
  withExamples(program, {
    [`${name} wait plan.md --role implementer --timeout 9m`]:
      'Tell each agent to run this for its role, and to do what it prints',
    [`${name} status plan.md`]: 'See whose turn it is',
  }).description('Passes a plan between three interactive agents that you keep open. It starts none itself.');
  return {
    wait: withExamples(program.command('wait'), {
      [`${name} wait plan.md --role reviewer-codex --timeout 9m`]:
        "Return before the agent's own time limit for a command",
    })
      .description("wait for a role's turn, and print its instruction")
      .argument(...PLAN)
      .addOption(role)
      .addOption(timeout('print "action: wait" after this long, such as 90s; 0 waits for ever')),
    done: withExamples(program.command('done'), {
      [`${name} done plan.md --role reviewer-codex`]: 'Have the step checked, and pass the turn on',
    })
      .description('end a step; exits 0 when it is recorded, 2 when it is rejected, 1 on an error')
      .argument(...PLAN)
      .addOption(role)
      .addOption(timeout('goes into the wait command that it prints')),
    status: withExamples(program.command('status'), {
      [`${name} status plan.md`]: 'See the progress, and whose turn it is',
    })
      .description('show where the plan stands')
      .argument(...PLAN),
    report: withExamples(program.command('report'), {
      [`${name} report plan.md`]: 'Build the report, and print its path',
    })
      .description('build the report again, keeping what you wrote in it')
      .argument(...PLAN),
  };
}

function timeout(meaning: string): Option {
  return new Option('--timeout <duration>', meaning).argParser(duration).default(0);
}

function duration(value: string): number {
  const milliseconds = value === '0' ? 0 : durationSchema.safeParse(value).data;
  if (milliseconds !== undefined) return milliseconds;
  throw new InvalidArgumentError('Write a number and a unit, such as 90s or 1h30m, or 0.');
}
