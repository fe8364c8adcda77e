import { defineConfig } from 'vitest/config';
import usual from './vitest.config.js';

export default defineConfig({
  test: {
    ...usual.test,
    // With this variable, the files also have the tests that `itInSoak` marks.
    env: { PILOT_TEST_SOAK: '1' },
    include: ['test/**/*.{soak,test}.ts'],
    maxWorkers: 2,
    testTimeout: 3_600_000,
  },
});
