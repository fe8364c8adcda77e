import { setImmediate as turnOfEventLoop } from 'node:timers/promises';
import { runLoop } from '../../src/run/loop/loop.js';
import { Night, type Scene } from '../core/night.js';

/** The real loop on a clock that jumps to the next timer whenever nothing else can move. */
export function loopOver(scene: Scene, { deadline = null, step = async () => null } = {}) {
  const night = new Night(scene);
  const timers = new Set<{ time: number; end(): void }>();
  const clock = {
    now: () => night.now,
    waitUntil: (time: number, signal?: AbortSignal) =>
      new Promise((resolve, reject) => {
        const timer = { time, end: resolve };
        timers.add(timer);
        signal?.addEventListener('abort', () => timers.delete(timer) && reject(signal.reason));
      }),
  };
  const inbox = { messages: [], isPaused: false, ring() {} };
  const at = (time: number, happen: () => void) =>
    clock
      .waitUntil(time)
      .then(happen)
      .then(() => inbox.ring());
  const run = async () => {
    let isOver = false;
    const looping = runLoop({
      clock,
      deadline,
      signal: new AbortController().signal,
      inbox: {
        pauseAsked: () => (inbox.isPaused ? 'end' : null),
        watch: (ring) => Object.assign(inbox, { ring }) && (() => {}),
      },
      takeReplies: () => night.say(...inbox.messages.splice(0)),
      state: () => night.state,
      record: (event) => night.record([event]),
      perform: async (action, signal) => (await step(action, clock, signal)) ?? night.perform(action),
    });
    looping
      .catch(() => {})
      .then(() => {
        isOver = true;
      });
    for (await turnOfEventLoop(); !isOver; await turnOfEventLoop()) {
      const [next] = [...timers].sort((a, b) => a.time - b.time);
      timers.delete(next);
      night.now = Math.max(night.now, next.time);
      next.end();
    }
    return looping.then(() => night);
  };
  return { night, inbox, at, run };
}
