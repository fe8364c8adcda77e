import { createLogUpdate } from 'log-update';
import type { AgentEvent } from '../../agents/events.js';
import type { Observer } from '../../engine/context.js';
import type { Entry } from '../../state/events.js';
import type { RunState } from '../../state/state.js';
import { formatDuration, localTime, oneLine, plain } from '../../support/text.js';
import { lineFor, positionOf } from './event-lines.js';

interface CurrentStep {
  label: string;
  since: number;
}

/** A log of finished steps. A terminal also gets two live lines below it; anything else gets those as plain lines. */
export class Progress implements Observer {
  readonly #stdout: NodeJS.WriteStream;
  readonly #stderr: NodeJS.WriteStream;
  readonly #live: ReturnType<typeof createLogUpdate> | null;
  readonly #timer: NodeJS.Timeout;
  readonly #passOn: Observer['recorded'] | undefined;
  #step: CurrentStep | null = null;
  #activity = '';

  constructor(stdout: NodeJS.WriteStream, stderr: NodeJS.WriteStream, passOn?: Observer['recorded']) {
    this.#passOn = passOn;
    this.#stdout = stdout;
    this.#stderr = stderr;
    this.#live = stdout.isTTY ? createLogUpdate(stdout, { showCursor: true }) : null;
    this.#timer = setInterval(() => this.#draw(), 250).unref();
  }

  recorded(entry: Entry, state: RunState): void {
    this.#passOn?.(entry, state);
    if (entry.type === 'wait_started') this.#activity = `waiting until ${localTime(entry.wait.until)}`;
    const line = lineFor(entry, state);
    const ended = entry.type === 'attempt_finished' || entry.type === 'gate_finished' ? this.#step : null;
    if (ended !== null) this.#setStep(null);
    if (line !== null) this.#log(`${cut(line, 200)}${ended === null ? '' : `  [${elapsed(ended)}]`}`);
    if (entry.type === 'attempt_started')
      this.#setStep(`${positionOf(entry.task, state)}  ${entry.step}  ${entry.role} (${entry.tool})`);
    if (entry.type === 'gate_started') this.#setStep(`${positionOf(entry.task, state)}  gate`);
  }

  agentActed(event: AgentEvent): void {
    if (event.type === 'tool_started') this.doing(`${event.tool}: ${event.detail.slice(0, 400)}`);
    if (event.type === 'notice') this.doing(event.text);
  }

  doing(activity: string): void {
    const line = oneLine(activity, 100);
    if (this.#live === null && line !== this.#activity) this.#log(`    ${line}`);
    this.#activity = line;
  }

  tell(message: string): void {
    this.#log(plain(message));
  }

  warn(message: string): void {
    this.#live?.clear();
    this.#stderr.write(`Warning: ${plain(message)}\n`);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#live?.clear();
    this.#live?.done();
    this.#step = null;
    this.#activity = '';
  }

  #setStep(label: string | null): void {
    this.#step = label === null ? null : { label, since: Date.now() };
    this.#activity = '';
    if (label !== null && this.#live === null) this.#log(`  ${label}`);
  }

  #log(text: string): void {
    this.#live?.clear();
    const time = this.#live === null ? `${new Date().toLocaleTimeString('sv')} ` : '';
    this.#stdout.write(`${time}${text}\n`);
    this.#draw();
  }

  #draw(): void {
    const width = (this.#stdout.columns || 80) - 3;
    const step = this.#step === null ? [] : [`> ${this.#step.label}  ${elapsed(this.#step)}`];
    const lines = [...step, ...(this.#activity === '' ? [] : [`  ${oneLine(this.#activity, width)}`])];
    if (lines.length > 0) this.#live?.(lines.join('\n'));
  }
}

function elapsed({ since }: CurrentStep): string {
  return formatDuration(Date.now() - since);
}

/** One line, which keeps its indent. */
function cut(line: string, maxLength: number): string {
  return `${line.startsWith('  ') ? '  ' : ''}${oneLine(line, maxLength)}`;
}
