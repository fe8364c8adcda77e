import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { finishStep, type Recorded, rebuildReport, waitForTurn } from '../../flow/commands.js';
import { commandLine, instructionFor, type Reader } from '../../flow/instruction.js';
import { projectOf, readPlan } from '../../flow/project.js';
import { readFlow, readTimeline } from '../../flow/store.js';
import { oneLine, plain } from '../../support/text.js';
import { describeFault } from '../faults.js';
import { defineFlow } from '../program/flow.js';
import { runProgram } from '../run-program.js';
import { describeFlow, describeNext } from '../views/flow.js';

/** `name` is what the person typed: `pilot flow` or `korylusflow`. */
export function flow(name: string, args: readonly string[]): Promise<number> {
  const readerOf = async (plan: string, options: { role: string; timeout: number }): Promise<Reader> => ({
    project: await projectOf(resolve(plan)),
    role: options.role,
    timeoutMs: options.timeout,
    program: name,
  });
  return runProgram({ name, args, faultCode: 1 }, (program, exit) => {
    const commands = defineFlow(program);
    commands.wait.action(async (plan, options) => wait(await readerOf(plan, options)));
    commands.done.action(async (plan, options) => exit(await done(await readerOf(plan, options))));
    commands.status.action(status);
    commands.report.action(async (plan) => print(await rebuildReport(await projectOf(resolve(plan)))));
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

function print(lines: string): void {
  process.stdout.write(`${plain(lines)}\n`);
}
