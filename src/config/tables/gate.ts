import { z } from 'zod';
import type { GateConfig, Watch } from '../config.js';
import { absolutePath, globList, patternList, repositoryPath, runner, slug, textList } from '../values.js';

const watchTable = z
  .strictObject({
    name: slug.describe('A name of its own.'),
    path: absolutePath.describe('The file or folder, as its runner sees it.'),
    runner: runner.optional().describe('A prefix for the commands that read it. By default they run on the host.'),
    exclude: globList.default([]).describe('What may change, relative to `path`.'),
    project_path: repositoryPath.optional().describe('The place in the project that `path` stands for.'),
  })
  .transform(
    ({ runner, project_path, ...same }): Watch => ({
      ...same,
      runner: runner ?? null,
      projectPath: project_path ?? null,
    }),
  );

export const gateTable = z
  .strictObject({
    runner: runner.optional().describe("A prefix for the commands, in place of pilot's sandbox."),
    commands: z
      .union([textList, z.record(z.string(), textList.meta({ examples: [['npm test']] }))])
      .default({})
      .meta({ description: 'What must pass: a list, or lists by platform with "*".', examples: [['npm test']] }),
    max_reworks: z.int().min(0).default(1).describe('How often a failed gate goes back to the agent.'),
    suppress_patterns: patternList.default([]).describe('Added lines that silence a check.'),
    test_globs: globList.default([]).describe('The files that are tests.'),
    generated_globs: globList.default([]).describe("Files that do not count towards a task's size."),
    size_factor: z.number().min(1).optional().describe('How many times its estimate a task may grow to.'),
    watch: z.array(watchTable).default([]).describe('Files outside the clone that no agent may change.'),
  })
  .transform(
    (gate): GateConfig => ({
      runner: gate.runner ?? null,
      commands: Array.isArray(gate.commands) ? { '*': gate.commands } : gate.commands,
      maxReworks: gate.max_reworks,
      suppressPatterns: gate.suppress_patterns,
      testGlobs: gate.test_globs,
      generatedGlobs: gate.generated_globs,
      sizeFactor: gate.size_factor ?? null,
      watch: gate.watch,
    }),
  );
