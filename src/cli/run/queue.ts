import { decide } from '../../core/policy/decide.js';
import { isOpen, topOfStack } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import type { Repository } from '../../git/repository.js';
import { Turns } from '../../run/loop/turns.js';
import type { RunRequest } from '../../run/open/request.js';
import { preflight } from '../../run/preflight.js';
import { book, type HeldBooking } from '../../store/bookings.js';
import { Inbox, LOOK_EVERY_MS } from '../../store/inbox.js';
import type { RunFolders } from '../../store/places.js';
import { findRunOf } from '../../store/runs.js';
import { forgetQueue, saveQueue } from '../../store/saved-queue.js';
import { systemClock } from '../../support/clock.js';
import { orElse, swallow } from '../../support/debug.js';
import { PilotError } from '../../support/errors.js';
import { oneLine, shellWord, zonedTime } from '../../support/text.js';
import { dataDir } from '../data-dir.js';
import { describeFault } from '../faults.js';
import { thisMachine } from '../machine.js';
import { interruption } from '../signals.js';
import { withProgress } from '../views/progress.js';
import { describeQueueOf } from '../views/queue.js';
import { say } from '../views/say.js';
import { table } from '../views/table.js';
import { keepAwake } from './keep-awake.js';
import { exitCodeOf, runAndTell } from './one-plan.js';
import { PageOfRun } from './page.js';

// The plans of one `pilot run`, which is mostly just one.

export interface QueueOptions {
  /** Milliseconds since the epoch. */
  startsAt: number | null;
  isStacked: boolean;
  /** The quick checks have passed, and work is under way or waited for. */
  letGo(): void;
  /** Gives the plan's exit code. */
  afterRun(planPath: string, code: number): Promise<number>;
}

interface Ending {
  code: number;
  /** Null when it failed, or did not start. */
  state: RunState | null;
  words: string;
}

/** Exits 1 if a plan has failed, and otherwise 2 if one is unfinished. */
export async function runQueue(
  repository: Repository,
  requests: readonly RunRequest[],
  options: QueueOptions,
): Promise<number> {
  const queue = new Queue(repository, requests, options);
  const letSleep = keepAwake();
  try {
    await queue.prepare();
    const endings = await queue.run();
    if (requests.length > 1)
      say(
        `\nThe queue:\n${table(endings.map(({ words }, index) => [oneLine(requests[index]?.planPath ?? ''), words]))}`,
      );
    for (const advice of describeQueueOf(repository, requests[0]?.planPath ?? '')) say(`\n${advice}`);
    const codes = endings.map(({ code }) => code);
    return codes.includes(1) ? 1 : Math.max(...codes);
  } finally {
    await queue.close();
    letSleep();
  }
}

class Queue {
  readonly #repository: Repository;
  readonly #requests: readonly RunRequest[];
  readonly #options: QueueOptions;
  readonly #page: PageOfRun;
  readonly #turns = new Turns();
  /** Of the plans that have not started, by place. */
  readonly #bookings = new Map<number, HeldBooking>();
  readonly #opened: RunFolders[] = [];
  #isPaused = false;

  constructor(repository: Repository, requests: readonly RunRequest[], options: QueueOptions) {
    this.#repository = repository;
    this.#requests = requests;
    this.#options = options;
    this.#page = new PageOfRun(repository);
  }

  /** Checks and books each plan that starts later. One that starts now checks itself. */
  async prepare(): Promise<void> {
    const { startsAt, isStacked } = this.#options;
    for (const [place, request] of this.#requests.entries()) {
      const after = this.#requests[place - 1]?.planPath ?? null;
      if (after === null && startsAt === null) continue;
      const { planPath } = request;
      const { state, config } = await withProgress((progress) =>
        preflight(request, thisMachine(this.#repository, progress)),
      );
      if (isStacked && after !== null && state !== null && state.base.stackedOn?.plan !== after)
        throw notStacked(state, after);
      this.#bookings.set(place, await book(dataDir(), { root: this.#repository.root, planPath, startsAt, after }));
      if (place === 0 && request.mode.waits) await this.#page.serveAll(config.report);
    }
  }

  async run(): Promise<Ending[]> {
    await this.#waitForStart();
    const endings: Promise<Ending>[] = [];
    for (const [place, request] of this.#requests.entries()) {
      const below = this.#options.isStacked ? await endings.at(-1) : undefined;
      const obstacle = this.#obstacleTo(place, below);
      if (this.#bookings.get(place)?.isCancelled()) forgetQueue(this.#repository, request.planPath, 'anywhere');
      await this.#bookings.get(place)?.release();
      this.#bookings.delete(place);
      if (obstacle !== null) {
        endings.push(Promise.resolve({ code: 2, state: null, words: `not started: ${obstacle}` }));
        say(`${oneLine(request.planPath)} is not started: ${obstacle}.`);
        continue;
      }
      // The next plan starts when this one has ended, or can do nothing more without the person.
      await new Promise<void>((makeWay, fail) => {
        const ending = this.#runOne(
          place,
          { ...request, stackedOn: below?.state ? topOf(below.state) : undefined },
          makeWay,
        );
        endings.push(ending);
        ending.then(() => makeWay(), fail);
      }).catch(swallow);
      if (this.#opened.length === 0) await endings.at(-1);
    }
    await Promise.allSettled(endings);
    return this.#withLateChanges(await Promise.all(endings));
  }

  /** A plan that had finished may have been amended while the others worked. */
  async #withLateChanges(endings: Ending[]): Promise<Ending[]> {
    for (const [place, request] of this.#requests.entries()) {
      if (endings.length === 1 || this.#isPaused || endings[place]?.code !== 0) continue;
      const now = await findRunOf(this.#repository, request.planPath).catch(orElse(null));
      if (now === null || (now.state.pause === null && decide(now.state).length === 0)) continue;
      endings[place] = await this.#runOne(place, { ...request, restart: false, approve: false }, () => {});
    }
    return endings;
  }

  /** Called as each plan opens. */
  #remember({ planPath, script, configPath }: RunRequest): void {
    const plans = this.#requests.map((each) => each.planPath);
    if (plans.length > 1 && this.#opened.length === 0)
      saveQueue(this.#repository, { plans, isStacked: this.#options.isStacked, script, configPath });
    forgetQueue(this.#repository, planPath, 'last');
  }

  async close(): Promise<void> {
    await Promise.all([...this.#bookings.values()].map((booking) => booking.release()));
    await this.#page.close();
  }

  async #waitForStart(): Promise<void> {
    const { startsAt, letGo } = this.#options;
    const [first] = this.#requests;
    if (startsAt === null || first === undefined) return;
    say(
      `The checks have passed. ${oneLine(first.planPath)} starts at ${zonedTime(startsAt)}, as it reads then. \`pilot pause\` calls that off.`,
    );
    letGo();
    const booking = this.#bookings.get(0);
    while (Date.now() < startsAt && !booking?.isCancelled())
      await systemClock.waitUntil(Math.min(startsAt, Date.now() + 2 * LOOK_EVERY_MS), interruption());
    this.#isPaused = booking?.isCancelled() ?? false;
  }

  #obstacleTo(place: number, below: Ending | undefined): string | null {
    if (interruption().aborted) return 'pilot was interrupted';
    if (this.#bookings.get(place)?.isCancelled()) return 'you called it off';
    if (this.#isPaused) return 'the queue is paused';
    const isWhole = below?.state && exitCodeOf(below.state) === 0 && !below.state.tasks.some(isOpen);
    return below === undefined || isWhole
      ? null
      : `it stands on ${this.#requests[place - 1]?.planPath}, which is unfinished`;
  }

  async #runOne(place: number, request: RunRequest, makeWay: () => void): Promise<Ending> {
    const { letGo, afterRun } = this.#options;
    const isAlone = this.#requests.length === 1;
    try {
      const state = await runAndTell(this.#repository, request, {
        turn: isAlone ? undefined : this.#turns.at(place),
        sharesQuotaWith: this.#opened[0],
        origin: () => this.#page.origin,
        onOpened: async (run, opened): Promise<void> => {
          if (opened.mode.waits) await this.#page.serve(run, opened);
          this.#remember(request);
          this.#opened.push(run);
          if (decide(opened).length > 0) letGo();
        },
        onWaiting: async ({ pause }): Promise<void> => {
          letGo();
          if (pause === null) makeWay();
        },
      });
      if (state.pause !== null) this.#pauseAll();
      const words = state.pause !== null ? 'paused' : exitCodeOf(state) === 0 ? 'finished' : 'stopped, and needs you';
      return { code: await afterRun(request.planPath, exitCodeOf(state)), state, words };
    } catch (error) {
      // A first plan that cannot be opened has failed its quick checks, while the person is still there.
      if (isAlone || interruption().aborted || this.#opened.length === 0) throw error;
      process.stderr.write(`${describeFault(error)}\n`);
      return { code: 1, state: null, words: 'failed' };
    }
  }

  /** Whoever pauses one plan wants the machine back. */
  #pauseAll(): void {
    this.#isPaused = true;
    for (const { record } of this.#opened) new Inbox(record).setPause('end');
  }
}

function topOf(state: RunState): RunRequest['stackedOn'] {
  const { planPath, base, stack } = state;
  return {
    plan: planPath,
    branch: stack.length > 0 ? topOfStack(state).branch : base.source,
    source: (base.stackedOn ?? base).source,
  };
}

function notStacked({ planPath, base }: RunState, after: string): PilotError {
  return new PilotError(
    `${planPath} has been run on ${base.source} already, so it cannot start on ${after}.`,
    `Leave out --stack. Or start ${shellWord(planPath)} over with -restart, which does the same to every plan that you name.`,
  );
}
