import { defineConfig } from 'vitest/config';
import usual from './vitest.config.js';

export default defineConfig({
  test: { ...usual.test, include: ['test/**/*.engines.ts'], maxWorkers: 1, testTimeout: 3_600_000 },
});
