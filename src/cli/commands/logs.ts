import { once } from 'node:events';
import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readerFor } from '../../agents/adapters.js';
import { lineSplitter } from '../../agents/lines.js';
import { stepsAtOnce } from '../../core/policy/schedule.js';
import { isUnderWay } from '../../core/state/attempts.js';
import { allAttempts, type FailedGate, failedGates, findTask } from '../../core/state/queries.js';
import type { Attempt, RunState } from '../../core/state/state.js';
import { taskNamed } from '../../run/restack/work-out.js';
import { readState } from '../../store/journal.js';
import type { RunFolders } from '../../store/places.js';
import { swallow } from '../../support/debug.js';
import { isLocked } from '../../support/lock.js';
import { indent } from '../../support/text.js';
import { findRun } from '../find-run.js';
import { thisRepository } from '../locate.js';
import { describeAgentEvent, describeAttempt, describeFailedGate } from '../views/transcript.js';

export interface LogsOptions {
  follow?: boolean;
  task?: string;
}

type TaskAttempt = Attempt & { task: string | null };
type Step = TaskAttempt | FailedGate;
type Print = (text: string | null) => void;

const POLL_INTERVAL = 500;

export async function logs(plan: string | undefined, { follow = false, task: typed }: LogsOptions): Promise<number> {
  const { run, state } = await findRun(await thisRepository(), plan);
  const task = typed === undefined ? undefined : taskNamed(typed, state).plan.id;
  let steps = stepsOf(state, task);
  const passedOver = follow ? steps.slice(0, -1).filter((step) => 'result' in step || !isUnderWay(step, state)) : [];
  const over = new Set(passedOver.map(keyOf));
  const transcripts = new Map<string, (now: Attempt) => Promise<void>>();
  const isLabelled = follow && task === undefined && stepsAtOnce(state.mode) > 1;
  for (let isLive = follow; !process.stdout.destroyed; steps = stepsOf(readState(run) ?? state, task)) {
    for (const step of steps.filter((each) => !over.has(keyOf(each)))) {
      const print = printerFor(step.task, isLabelled);
      if ('result' in step) print(describeFailedGate(step));
      else {
        const printMore = transcripts.get(step.log) ?? transcriptOf(step, run, print);
        transcripts.set(step.log, printMore);
        await printMore(step);
      }
      if (step.endedAt !== null) over.add(keyOf(step));
    }
    if (!isLive) break;
    await sleep(POLL_INTERVAL);
    // One more round follows the run's end, for its last lines.
    isLive = await isLocked(run.record);
  }
  if (steps.length === 0) process.stdout.write('No agent has worked on this yet.\n');
  return 0;
}

/** A failed gate is among them, since it is the reason for the rework that follows. */
function stepsOf(state: RunState, only: string | undefined): Step[] {
  const ids = [only, ...(findTask(state, only ?? null)?.parts.map(({ id }) => id) ?? [])];
  return [...allAttempts(state), ...failedGates(state)]
    .filter(({ task }) => only === undefined || ids.includes(task ?? ''))
    .sort((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt));
}

function keyOf(step: Step): string {
  return 'result' in step ? `${step.task} ${step.startedAt}` : step.log;
}

function printerFor(task: string | null, isLabelled: boolean): Print {
  return (text) => {
    if (text !== null) process.stdout.write(`${isLabelled ? indent(text, `[${task ?? 'plan'}] `) : text}\n`);
  };
}

/** Prints the attempt's heading, and returns a function that prints what its log has gained. */
function transcriptOf(attempt: TaskAttempt, run: RunFolders, print: Print): (now: Attempt) => Promise<void> {
  const name = attempt.log.slice(attempt.log.lastIndexOf('/logs/'));
  const read = readerFor(attempt.tool);
  let hasEnding = false;
  const lines = lineSplitter({
    onLine(line): void {
      const events = read(line);
      hasEnding ||= events.some(({ type }) => type === 'result' || type === 'failed');
      events.map(describeAgentEvent).forEach(print);
    },
    onSkipped: (): void => print('(a very long line is left out)'),
  });
  let start = 0;
  print(describeAttempt(attempt.task ?? 'plan', attempt));
  return async ({ outcome }) => {
    const path = [join(run.root, run.copies, name), join(run.record, name)].find((each) => existsSync(each));
    if (path === undefined) return;
    for await (const chunk of createReadStream(path, { start })) {
      start += chunk.length;
      lines.push(chunk);
      if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain').catch(swallow);
    }
    // How a dialogue or a silent CLI ended is only in the journal.
    if (outcome === null || hasEnding) return;
    print(
      describeAgentEvent(
        outcome.kind === 'failed'
          ? { type: 'failed', failure: outcome.failure }
          : { type: 'result', value: outcome.result },
      ),
    );
  };
}
