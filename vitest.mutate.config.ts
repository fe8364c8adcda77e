import { dirname } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { keptThread } from './test/core/mutate/pool.js';

/** A mutant's run ends at its first failure, which is likeliest in the file that mirrors its own, or in that folder. */
class MirrorFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const [mutated = ''] = this.ctx.config.related ?? [];
    const mirror = mutated.replace('/src/core/', '/test/core/').replace(/\.ts$/, '.test.ts');
    const nearness = ({ moduleId }: TestSpecification) =>
      Number(moduleId === mirror) + Number(dirname(moduleId) === dirname(mirror));
    return (await super.sort(files)).sort((a, b) => nearness(b) - nearness(a));
  }
}

export default defineConfig({
  // Stryker overrides the `pool` option, so this sets it afterwards.
  plugins: [
    {
      name: 'kept-thread',
      configureVitest: ({ project }) =>
        void Object.assign(project.config, { pool: keptThread.name, poolRunner: keptThread }),
    },
  ],
  test: {
    include: ['test/core/**/*.test.ts'],
    // These take seconds each.
    exclude: ['**/*.simulation.test.ts'],
    isolate: false,
    maxWorkers: 1,
    sequence: { sequencer: MirrorFirst },
    // A test that timed out under load would count as a kill. Stryker has a limit of its own, and reports it apart.
    testTimeout: 0,
  },
});
