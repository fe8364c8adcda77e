import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { InvalidArgumentError, Option } from 'commander';
import { durationSchema } from '../../config/duration.js';
import { finishStep, type Recorded, rebuildReport, waitForTurn } from '../../flow/commands.js';
import { commandLine, instructionFor, type Reader } from '../../flow/instruction.js';
import { projectOf, readPlan } from '../../flow/project.js';
import { ROLES } from '../../flow/state.js';
import { readFlow, readTimeline } from '../../flow/store.js';
import { oneLine, plain } from '../../support/text.js';
import { describeFault } from '../faults.js';
import { runProgram } from '../run-program.js';
import { describeFlow, describeNext } from '../views/flow.js';

const PLAN = ['<plan>', "the plan's file"] as const;

/** `name` is what the person typed: `pilot flow` or `korylusflow`. */
export function flow(name: string, args: readonly string[]): Promise<number> {
  const role = new Option('--role <role>', 'who is calling').choices(ROLES).makeOptionMandatory();
  const timeout = (meaning: string): Option =>
    new Option('--timeout <duration>', meaning).argParser(duration).default(0);
  const readerOf = async (plan: string, options: { role: string; timeout: number }): Promise<Reader> => ({
    project: await projectOf(resolve(plan)),
    role: options.role,
    timeoutMs: options.timeout,
    program: name,
  });
  return runProgram({ name, args, faultCode: 1 }, (program, exit) => {
    program.description('Passes a plan between three interactive agents that you keep open. It starts none itself.');
    program
      .command('wait')
      .description("wait for a role's turn, and print its instruction")
      .argument(...PLAN)
      .addOption(role)
      .addOption(timeout('print "action: wait" after this long, such as 90s; 0 waits for ever'))
      .action(async (plan, options) => wait(await readerOf(plan, options)));
    program
      .command('done')
      .description('end a step; exits 0 when it is recorded, 2 when it is rejected, 1 on an error')
      .argument(...PLAN)
      .addOption(role)
      .addOption(timeout('goes into the wait command that it prints'))
      .action(async (plan, options) => exit(await done(await readerOf(plan, options))));
    program
      .command('status')
      .description('show where the plan stands')
      .argument(...PLAN)
      .action(status);
    program
      .command('report')
      .description('build the report again, keeping what you wrote in it')
      .argument(...PLAN)
      .action(async (plan) => print(await rebuildReport(await projectOf(resolve(plan)))));
  });
}

async function wait(reader: Reader): Promise<void> {
  print(await instructionFor(await waitForTurn(reader.project, reader.role, reader.timeoutMs), reader));
}

async function done(reader: Reader): Promise<number> {
  const reasons = await finishStep(reader.project, reader.role, {
    readInput: async (): Promise<string> => (process.stdin.isTTY ? '' : text(process.stdin)),
    tell({ state, isRepeat, obstacle }: Recorded): void {
      if (obstacle !== undefined) process.stderr.write(`${describeFault(obstacle)}\n`);
      const recorded = isRepeat ? 'Your last step was already recorded, by a call that was cut off.' : 'Recorded.';
      print(`${recorded} ${describeNext(state)}\nNow run: ${commandLine('wait', reader)}`);
    },
  });
  if (reasons.length === 0) return 0;
  process.stderr.write(`Not recorded:\n${reasons.map((reason) => `- ${oneLine(reason)}\n`).join('')}`);
  return 2;
}

async function status(plan: string): Promise<void> {
  const project = await projectOf(resolve(plan));
  print(describeFlow(project, await readPlan(project), await readFlow(project), await readTimeline(project)));
}

function duration(value: string): number {
  const milliseconds = value === '0' ? 0 : durationSchema.safeParse(value).data;
  if (milliseconds !== undefined) return milliseconds;
  throw new InvalidArgumentError('Write a number and a unit, such as 90s or 1h30m, or 0.');
}

function print(lines: string): void {
  process.stdout.write(`${plain(lines)}\n`);
}
