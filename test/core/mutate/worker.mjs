import { parentPort } from 'node:worker_threads';
import { init, runBaseTests, setupEnvironment } from 'vitest/worker';

init({
  post: (message) => parentPort.postMessage(message),
  on: (listener) => parentPort.on('message', listener),
  off: (listener) => parentPort.off('message', listener),
  setup: setupEnvironment,
  /** Leaves nothing of one mutant for the next: neither the modules that it loaded, nor Stryker's record of it. */
  async runTests(state, traces) {
    try {
      await runBaseTests('run', state, traces);
    } finally {
      (await import('vitest')).vi.resetModules();
      delete globalThis.__stryker__;
    }
  },
});
