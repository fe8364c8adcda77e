import { execFileSync } from 'node:child_process';
import { defineConfig } from 'vitest/config';
import usual from './vitest.config.js';

// Before the global setup is loaded, since that reads these variables. `.ci/engine stop` ends the engine.
if (!process.env.DOCKER_HOST) {
  const exported = execFileSync('.ci/engine', ['start'], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
  for (const [, name, value] of exported.matchAll(/(\w+)=(\S+)/g)) process.env[name] = value;
}

export default defineConfig({
  test: {
    ...usual.test,
    include: ['test/**/*.engines.ts'],
    // Each engine must keep the whole contract of a runtime, the slow parts too.
    env: { PILOT_TEST_SOAK: '1' },
    maxWorkers: 1,
    isolate: true,
    testTimeout: 1_800_000,
  },
});
