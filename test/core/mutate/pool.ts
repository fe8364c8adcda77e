import { Worker } from 'node:worker_threads';
import type { PoolRunnerInitializer } from 'vitest/node';

/** Vitest holds on to a little of each run. */
const RUNS_PER_THREAD = 250;

let thread: Worker | undefined;
let runs = 0;

/** A Vitest pool that keeps its one thread from run to run, since starting a thread costs more than a mutant's tests. */
export const keptThread: PoolRunnerInitializer = {
  name: 'kept-thread',
  createPoolWorker({ project, env, execArgv }) {
    const isNew = thread === undefined;
    thread ??= new Worker(new URL('worker.mjs', import.meta.url), { env, execArgv });
    const own = thread;
    const answer = (type: string) => own.emit('message', { __vitest_worker_response__: true, type });
    return {
      name: 'kept-thread',
      on: (event, listener) => own.on(event, listener),
      off: (event, listener) => own.off(event, listener),
      deserialize: (message) => message,
      send(message) {
        if (message.type === 'start' && !isNew) answer('started');
        else if (message.type === 'stop') answer('stopped');
        // The config names the tests to run, and a thread is otherwise given it only at its start.
        else if (message.type === 'run')
          own.postMessage({ ...message, context: { ...message.context, config: project.serializedConfig } });
        else own.postMessage(message);
      },
      async start() {
        own.ref();
      },
      async stop() {
        for (const event of ['message', 'error']) own.removeAllListeners(event);
        own.unref();
        if (own.threadId !== -1 && ++runs % RUNS_PER_THREAD !== 0) return;
        thread = undefined;
        await own.terminate();
      },
    };
  },
};
