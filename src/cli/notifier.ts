import type { Entry } from '../core/format/events.js';
import { decide } from '../core/policy/decide.js';
import { openStops } from '../core/state/queries.js';
import type { RunState } from '../core/state/state.js';
import { endNotice, errorNotice, type Notice, stopNotice, waitNotice } from '../notify/notice.js';
import { missingWebhook, type Sender, sendNotice } from '../notify/send.js';
import { approvedConfig } from '../run/open/inputs.js';
import { messageOf } from '../support/errors.js';
import { describeFault } from './faults.js';
import { resumeCommand } from './views/stops.js';

const ENDINGS: Entry['type'][] = ['paused', 'report_written'];

/** Tells the person of a run's turning points, as the config that they approved says. It never throws. */
export class Notifier {
  readonly #root: string;
  readonly #warn: (message: string) => void;
  #state: RunState | null = null;
  #hasNews = false;
  #sending: Promise<void> = Promise.resolve();

  constructor(root: string, warn: (message: string) => void) {
    this.#root = root;
    this.#warn = warn;
  }

  recorded(entry: Entry, state: RunState): void {
    const missing = this.#state === null ? missingWebhook(this.#sender(state)) : null;
    if (missing !== null) this.#warn(missing);
    this.#state = state;
    this.#hasNews ||= ENDINGS.includes(entry.type);
    const stop = entry.type === 'stopped' || entry.type === 'edits_clashed' ? state.stops.at(-1) : undefined;
    if (stop !== undefined) {
      const goesOn = decide(state).some(({ kind }) => kind !== 'offer');
      this.#send(stopNotice(state, stop, resumeCommand(stop, state, this.#root, goesOn)), state);
    }
    if (entry.type !== 'wait_started') return;
    // An outage is many short waits, of which only the one that makes it long is told.
    const { longWait } = approvedConfig(state).usage;
    const { task, kind, until } = entry.wait;
    const same = state.waits.filter(
      (each) => each.task === task && each.kind === kind && each.step === state.waits.at(-1)?.step,
    );
    const since = Date.parse((kind === 'retry' ? same[0]?.at : undefined) ?? entry.at);
    const wasTold = kind === 'retry' && same.slice(0, -1).some((each) => Date.parse(each.until) - since >= longWait);
    if (Date.parse(until) - since >= longWait && !wasTold) this.#send(waitNotice(state, entry.wait), state);
  }

  ended(state: RunState): void {
    // Each stop was told as it came, since other tasks may go on for hours.
    if (!this.#hasNews || (openStops(state).length > 0 && state.pause === null)) return;
    this.#send(
      endNotice(state, (stop) => resumeCommand(stop, state, this.#root)),
      state,
    );
  }

  failed(error: unknown): void {
    if (this.#state !== null) this.#send(errorNotice(this.#state, describeFault(error)), this.#state);
  }

  sent(): Promise<void> {
    return this.#sending;
  }

  #send(notice: Notice, state: RunState): void {
    this.#sending = this.#sending.then(async () => {
      const problems = await sendNotice(notice, this.#sender(state)).catch((error) => [messageOf(error)]);
      for (const problem of problems) this.#warn(`A notification was not sent. ${problem}`);
    });
  }

  #sender(state: RunState): Sender {
    const { notify, sandbox } = approvedConfig(state);
    return { config: notify, caFile: sandbox.caFile, cwd: this.#root, env: process.env };
  }
}
