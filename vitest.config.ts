import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    // Tests start real agent CLIs and containers, which crawl on a busy machine.
    testTimeout: 180_000,
    hookTimeout: 300_000,
  },
});
