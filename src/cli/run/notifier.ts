import type { Entry } from '../../core/format/events.js';
import { decide } from '../../core/policy/decide.js';
import { openCarried, openStops, stopName } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { currentVersion } from '../../core/state/versions.js';
import { endNotice, errorNotice, type Notice, stopNotice, waitNotice, withLink } from '../../notify/notice.js';
import { missingWebhook, type Sender, sendNotice } from '../../notify/send.js';
import { runNameOf, tokenFor } from '../../report/server/grants.js';
import { linkRoute } from '../../report/server/routes.js';
import { approvedConfig } from '../../run/open/inputs.js';
import { keyOf } from '../../store/all-plans.js';
import type { Checkout } from '../../store/places.js';
import { findRunOf } from '../../store/runs.js';
import { messageOf } from '../../support/errors.js';
import { dataDir } from '../data-dir.js';
import { describeFault } from '../faults.js';
import { originOf, pageSettingsOf } from '../page/address.js';
import { replyCommand, resumeCommand } from '../views/stops.js';

/** What a link is for: a stop by its name, or a version of the report. */
type Subject = [scope: 'stop' | 'report', about: string];

const ENDINGS: Entry['type'][] = ['paused', 'report_written'];

/** Tells the person of a run's turning points, as the config that they approved says. It never throws. */
export class Notifier {
  readonly #checkout: Checkout;
  readonly #warn: (message: string) => void;
  readonly #origin: (() => string | undefined) | undefined;
  #state: RunState | null = null;
  #hasNews = false;
  readonly #toldCarried = new Set<string>();
  #open = (): void => {};
  /** Nothing is sent before the run is open, since only then is the page's address known. */
  #sending = new Promise<void>((resolve) => {
    this.#open = resolve;
  });

  /** `origin` tells where this process serves the page, if it does. */
  constructor(checkout: Checkout, warn: (message: string) => void, origin?: () => string | undefined) {
    this.#checkout = checkout;
    this.#warn = warn;
    this.#origin = origin;
  }

  opened(): void {
    this.#open();
  }

  recorded(entry: Entry, state: RunState): void {
    const missing = this.#state === null ? missingWebhook(this.#sender(state)) : null;
    if (missing !== null) this.#warn(missing);
    this.#state = state;
    this.#hasNews ||= ENDINGS.includes(entry.type);
    const stop = entry.type === 'stopped' || entry.type === 'edits_clashed' ? state.stops.at(-1) : undefined;
    if (stop !== undefined) {
      const goesOn = decide(state).some(({ kind }) => kind !== 'offer');
      const { root } = this.#checkout;
      const command = state.mode.waits ? replyCommand(stop, state, root) : resumeCommand(stop, state, root, goesOn);
      this.#send(stopNotice(state, stop, command), state, ['stop', stopName(stop, state)]);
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

  /** Each stop was told as it came. What the run went past is told when nothing else is left. */
  waiting(state: RunState): void {
    for (const stop of openCarried(state).filter((each) => !this.#toldCarried.has(stopName(each, state)))) {
      this.#toldCarried.add(stopName(stop, state));
      this.#send(stopNotice(state, stop, replyCommand(stop, state, this.#checkout.root)), state, [
        'stop',
        stopName(stop, state),
      ]);
    }
  }

  ended(state: RunState): void {
    if (!this.#hasNews || (openStops(state).length > 0 && state.pause === null)) return;
    const notice = endNotice(state, (stop) => resumeCommand(stop, state, this.#checkout.root));
    this.#send(notice, state, state.pause === null ? ['report', String(currentVersion(state))] : undefined);
  }

  failed(error: unknown): void {
    if (this.#state !== null) this.#send(errorNotice(this.#state, describeFault(error)), this.#state);
  }

  sent(): Promise<void> {
    this.#open();
    return this.#sending;
  }

  #send(notice: Notice, state: RunState, subject?: Subject): void {
    const sender = this.#sender(state);
    const { command, webhook, webhookEnv } = sender.config;
    if ((command ?? webhook ?? webhookEnv) === null) return;
    const send = async (): Promise<string[]> =>
      sendNotice(subject ? withLink(notice, await this.#linkTo(subject, state)) : notice, sender);
    this.#sending = this.#sending.then(async () => {
      for (const problem of await send().catch((error) => [messageOf(error)]))
        this.#warn(`A notification was not sent. ${problem}`);
    });
  }

  async #linkTo([scope, about]: Subject, state: RunState): Promise<string | null> {
    const { url, addr, linkLifetime } = await pageSettingsOf(this.#checkout.root, state);
    const origin = this.#origin?.() ?? url ?? (addr.endsWith(':0') ? null : originOf(addr));
    const run = (await findRunOf(this.#checkout, state.planPath))?.run;
    if (origin === null || run === undefined) return null;
    const grant = { scope, about, plan: keyOf(run), run: runNameOf(state), expires: Date.now() + linkLifetime };
    return origin + linkRoute(tokenFor(grant, dataDir()));
  }

  #sender(state: RunState): Sender {
    const { notify, sandbox } = approvedConfig(state);
    return { config: notify, caFile: sandbox.caFile, cwd: this.#checkout.root, env: process.env };
  }
}
