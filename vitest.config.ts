import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const outputFile = process.env.PILOT_TEST_RESULTS;

/** Whole runs take long however short their files are, and one that starts last leaves the other workers idle. */
class WholeRunsFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSlow = ({ moduleId }: TestSpecification) =>
      Number(/test\/(cli\/|crashes\/|release\/|report\/|lint\/in-gate)/.test(moduleId)) +
      Number(/kills\.soak/.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    // Tests start real agent CLIs and containers. They mostly wait for those, which crawl on a busy machine.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    // Loading the source anew for each file would take a tenth of the whole.
    isolate: false,
    unstubEnvs: true,
    // A group may hold only tests for `make soak`.
    passWithNoTests: true,
    sequence: { sequencer: WholeRunsFirst },
    testTimeout: 180_000,
    hookTimeout: 300_000,
    ...(outputFile ? { reporters: ['default', 'json'], outputFile } : {}),
  },
});
