import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const outputFile = process.env.PILOT_TEST_RESULTS;

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    // Tests start real agent CLIs and containers. They mostly wait for those, which crawl on a busy machine.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    testTimeout: 180_000,
    hookTimeout: 300_000,
    ...(outputFile ? { reporters: ['default', 'json'], outputFile } : {}),
  },
});
