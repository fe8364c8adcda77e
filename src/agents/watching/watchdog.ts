import { followAwakeTime } from '../../support/awake-time.js';
import type { AgentEvent } from '../adapter.js';

export interface TimeLimits {
  step: number;
  idle: number;
}

/** `lingering` is a CLI that gave its final event and has not exited. */
export type Alarm = 'timeout' | 'idle' | 'lingering';

const EXIT_GRACE = 3000;

/** Raises one alarm when a running CLI takes too long. */
export class Watchdog {
  readonly #limits: TimeLimits;
  readonly stop: () => void;
  readonly #runningTools = new Set<string>();
  #elapsed = 0;
  #lastOutput = 0;
  #finalEventAt: number | null = null;

  constructor(limits: TimeLimits, onAlarm: (alarm: Alarm) => void) {
    this.#limits = limits;
    this.stop = followAwakeTime((elapsed) => {
      this.#elapsed = elapsed;
      const alarm = this.#alarm();
      if (alarm === null) return;
      this.stop();
      onAlarm(alarm);
    });
  }

  sawOutput(): void {
    this.#lastOutput = this.#elapsed;
  }

  sawEvent(event: AgentEvent): void {
    if (event.type === 'tool_started') this.#runningTools.add(event.id);
    if (event.type === 'tool_finished') this.#runningTools.delete(event.id);
    if (event.type === 'result' || event.type === 'failed') this.#finalEventAt ??= this.#elapsed;
  }

  /** A line too long to read is most likely a tool's output, and so its end. */
  sawSkippedLine(): void {
    this.#runningTools.clear();
  }

  #alarm(): Alarm | null {
    if (this.#finalEventAt !== null) return this.#elapsed - this.#finalEventAt >= EXIT_GRACE ? 'lingering' : null;
    if (this.#elapsed >= this.#limits.step) return 'timeout';
    const isQuiet = this.#elapsed - this.#lastOutput >= this.#limits.idle;
    return isQuiet && this.#runningTools.size === 0 ? 'idle' : null;
  }
}
