import { createLogUpdate } from 'log-update';
import type { AgentEvent } from '../../agents/adapter.js';
import type { Entry } from '../../core/format/events.js';
import { stepsAtOnce } from '../../core/policy/schedule.js';
import type { RunState } from '../../core/state/state.js';
import type { Observer } from '../../run/context.js';
import { formatDuration, localTime, oneLine, plain } from '../../support/text.js';
import { lineFor, positionOf } from './event-lines.js';

/** What one task, or the plan as a whole, is busy with. */
interface Lane {
  step: { label: string; since: number } | null;
  activity: string;
}

/** A log of finished steps. A terminal also gets two live lines a lane below it; anything else gets those as plain lines. */
export class Progress implements Observer {
  readonly #stdout: NodeJS.WriteStream;
  readonly #live: ReturnType<typeof createLogUpdate> | null;
  readonly #timer: NodeJS.Timeout;
  readonly #passOn: Observer['recorded'] | undefined;
  readonly #lanes = new Map<string | null, Lane>();
  #hasLanes = false;

  constructor(stdout: NodeJS.WriteStream, passOn?: Observer['recorded']) {
    this.#passOn = passOn;
    this.#stdout = stdout;
    this.#live = stdout.isTTY ? createLogUpdate(stdout, { showCursor: true }) : null;
    this.#timer = setInterval(() => this.#draw(), 250).unref();
  }

  recorded(entry: Entry, state: RunState): void {
    this.#passOn?.(entry, state);
    this.#hasLanes = stepsAtOnce(state.mode) > 1;
    const task =
      'task' in entry ? entry.task : 'wait' in entry ? entry.wait.task : 'stop' in entry ? entry.stop.task : null;
    const ended =
      entry.type === 'attempt_finished' || entry.type === 'gate_finished' ? this.#lanes.get(task)?.step : null;
    const line = lineFor(entry, state);
    if (line !== null) this.#lanes.delete(task);
    if (entry.type === 'task_started' || entry.type === 'replayed') this.#lanes.delete(null);
    if (line !== null) this.#log(`${this.#tagged(cut(line, 300), task)}${ended ? `  [${elapsed(ended.since)}]` : ''}`);
    if (entry.type === 'wait_started')
      this.#lanes.set(task, { step: null, activity: `waiting until ${localTime(entry.wait.until)}` });
    if (entry.type === 'attempt_started')
      this.#begin(task, `${positionOf(task, state)}  ${entry.step}  ${entry.role} (${entry.tool})`);
    if (entry.type === 'gate_started') this.#begin(task, `${positionOf(task, state)}  gate`);
  }

  about(task: string | null): Observer {
    return {
      recorded: this.recorded.bind(this),
      about: this.about.bind(this),
      tell: this.tell.bind(this),
      warn: this.warn.bind(this),
      agentActed: (event): void => this.agentActed(event, task),
      doing: (activity): void => this.doing(activity, task),
    };
  }

  agentActed(event: AgentEvent, task: string | null = null): void {
    if (event.type === 'tool_started') this.doing(`${event.tool}: ${event.detail.slice(0, 400)}`, task);
    if (event.type === 'notice') this.doing(event.text, task);
  }

  doing(text: string, task: string | null = null): void {
    const activity = oneLine(text, 100);
    const lane = this.#lanes.get(task);
    if (this.#live === null && activity !== lane?.activity) this.#log(this.#tagged(`    ${activity}`, task));
    this.#lanes.set(task, { step: lane?.step ?? null, activity });
  }

  tell(message: string): void {
    this.#log(plain(message));
  }

  warn(message: string): void {
    this.#live?.clear();
    process.stderr.write(`Warning: ${plain(message)}\n`);
  }

  /** Takes the live lines away until something happens again, so that others can write. */
  idle(): void {
    this.#lanes.clear();
    this.#live?.clear();
  }

  close(): void {
    clearInterval(this.#timer);
    this.idle();
    this.#live?.done();
  }

  #begin(task: string | null, label: string): void {
    this.#lanes.set(task, { step: { label, since: Date.now() }, activity: '' });
    if (this.#live === null) this.#log(`  ${label}`);
  }

  /** Among lanes, an indented line no longer belongs to the task above it. */
  #tagged(line: string, task: string | null): string {
    return this.#hasLanes && task !== null ? line.replace(/^ +/, (indent) => `${indent}[${task}] `) : line;
  }

  #log(text: string): void {
    this.#live?.clear();
    const time = this.#live === null ? `${new Date().toTimeString().slice(0, 8)} ` : '';
    this.#stdout.write(`${time}${text}\n`);
    this.#draw();
  }

  #draw(): void {
    if (this.#live === null) return;
    const width = (this.#stdout.columns || 80) - 3;
    const lines = [...this.#lanes.values()].flatMap(({ step, activity }) => [
      ...(step === null ? [] : [`> ${step.label}  ${elapsed(step.since)}`]),
      ...(activity === '' ? [] : [`  ${oneLine(activity, width)}`]),
    ]);
    if (lines.length > 0) this.#live(lines.join('\n'));
  }
}

/** Shows the work's progress on `stream` for as long as it takes. */
export function withProgress<T>(
  work: (progress: Progress) => Promise<T>,
  stream: NodeJS.WriteStream = process.stdout,
): Promise<T> {
  const progress = new Progress(stream);
  return work(progress).finally(() => progress.close());
}

function elapsed(since: number): string {
  return formatDuration(Date.now() - since);
}

/** One line, which keeps its indent. */
function cut(line: string, maxLength: number): string {
  return `${line.startsWith('  ') ? '  ' : ''}${oneLine(line, maxLength)}`;
}
