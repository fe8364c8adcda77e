import type { Event } from '../../core/format/events.js';
import { type Action, taskOf, type Work } from '../../core/policy/actions.js';
import { eventsOf, isBookkeeping } from '../../core/policy/bookkeeping.js';
import { decide } from '../../core/policy/decide.js';
import { schedule } from '../../core/policy/schedule.js';
import type { RunState } from '../../core/state/state.js';
import type { Inbox } from '../../store/inbox.js';
import type { Clock } from '../../support/clock.js';
import { type Turn, Turns } from './turns.js';

/** A step that cannot be done yet does not sleep. It says when to ask again. */
export type StepResult = Event[] | { notBefore: number };

export interface LoopDeps {
  clock: Clock;
  signal: AbortSignal;
  /** No step starts after this time, in milliseconds since the epoch. */
  deadline: number | null;
  inbox: Pick<Inbox, 'pauseAsked' | 'watch'>;
  /** Absent for a plan that is in no queue. */
  turn?: Turn | undefined;
  /** Records what the inbox holds. */
  takeReplies(): void;
  state(): RunState;
  record(event: Event): void;
  /** The signal also aborts when another step fails. */
  perform(action: Work, signal: AbortSignal): Promise<StepResult>;
}

/**
 * Decides, acts and records until nothing is left to do. Starting and resuming are the same thing to it. An action is
 * begun only in the instant of its decision, since one that waited might no longer be called for.
 */
export async function runLoop(
  deps: LoopDeps,
  isWanted: (action: Action) => boolean = (): boolean => true,
): Promise<void> {
  const { clock, deadline, inbox, state, record, turn = new Turns().at(0) } = deps;
  const failure = new AbortController();
  const signal = AbortSignal.any([deps.signal, failure.signal]);
  const running = new Map<string | null, Promise<void>>();
  const waits = new Map<string | null, number>();
  const alarm = new Alarm(clock);

  const perform = async (action: Work): Promise<void> => {
    const result = await deps.perform(action, signal);
    if (Array.isArray(result)) result.forEach(record);
    else waits.set(taskOf(action), result.notBefore);
  };
  /** False when it is another plan's turn. */
  const begin = (action: Action): boolean => {
    const endStep = turn.beginStep();
    if (endStep === null) return false;
    const end = (): void => {
      running.delete(taskOf(action));
      endStep();
      alarm.ring();
    };
    if (!isBookkeeping(action))
      running.set(taskOf(action), perform(action).catch(failure.abort.bind(failure)).finally(end));
    else {
      endStep();
      eventsOf(action, state()).forEach(record);
    }
    return true;
  };

  const watching = [inbox.watch(alarm.ring), turn.watch(alarm.ring)];
  signal.addEventListener('abort', alarm.ring);
  try {
    while (!signal.aborted) {
      // A reply may change what a step under way is about, so it waits for those about the whole plan.
      if (!running.has(null)) deps.takeReplies();
      const facts = {
        now: clock.now(),
        deadline,
        isPauseAsked: inbox.pauseAsked() !== null,
        busy: new Set(running.keys()),
        waits,
      };
      const move = schedule(decide(state()).filter(isWanted), state(), facts);
      if (move.kind === 'end') return;
      if (move.kind === 'begin' && !begin(move.action)) await alarm.sleep(null);
      if (move.kind === 'pause') record({ type: 'paused', reason: move.reason });
      if (move.kind === 'sleep') await alarm.sleep(move.until);
    }
  } catch (error) {
    failure.abort(error);
  } finally {
    for (const stopWatching of watching) stopWatching();
    await Promise.all(running.values());
    turn.standAside();
  }
  signal.throwIfAborted();
}

/** A sleep that a ring ends early. */
class Alarm {
  readonly #clock: Clock;
  #ringing = new AbortController();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  readonly ring = (): void => this.#ringing.abort();

  async sleep(until: number | null): Promise<void> {
    this.#ringing = new AbortController();
    const { signal } = this.#ringing;
    const rung = new Promise((resolve) => signal.addEventListener('abort', resolve));
    await (until === null ? rung : Promise.race([rung, this.#clock.waitUntil(until, signal)]));
  }
}
