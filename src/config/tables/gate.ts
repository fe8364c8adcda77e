import { z } from 'zod';
import { type CheckName, checkNameSchema } from '../../core/format/findings.js';
import { type GateCommand, plainCommand } from '../gate-commands.js';
import { table } from '../table.js';
import { absolutePath, filledText, globList, patternList, repositoryPath, runner, slug } from '../values.js';

const watchTable = table({
  name: slug.describe('A name of its own.'),
  path: absolutePath.describe('The file or folder, as its runner sees it.'),
  runner: runner.optional().describe('A prefix for the commands that read it. By default they run on the host.'),
  exclude: globList.default([]).describe('What may change, relative to `path`.'),
  project_path: repositoryPath.optional().describe('The place in the project that `path` stands for.'),
});

const commandTable = z.strictObject({
  run: filledText.meta({ description: 'The shell command.', examples: ['npm test'] }),
  paths: globList.default([]).describe('It runs only when a changed file matches one of these.'),
  dir: z
    .union([z.literal('.'), repositoryPath])
    .optional()
    .describe('The folder that it runs in.'),
  env: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/, "This is not a variable's name"), z.string())
    .default({})
    .describe('Variables for it.'),
  final: z.boolean().default(false).describe("It runs once, at the plan's end."),
});

const commandList = z.array(z.union([filledText, commandTable])).meta({ examples: [['npm test']] });

const hiddenEntry = z.union([
  filledText,
  z.strictObject({
    from: filledText.describe('A file or folder outside the repository.'),
    to: repositoryPath.describe('Its place in the tree.'),
  }),
]);

const weight = z.enum(['stop', 'review', 'report']).optional();
const weights = Object.fromEntries(checkNameSchema.options.map((check) => [check, weight]));

export const gateTable = table({
  runner: runner.optional().describe("A prefix for the commands, in place of pilot's sandbox."),
  commands: z
    .union([commandList, z.record(z.string(), commandList)])
    .default({})
    .meta({ description: 'What must pass: a list, or lists by platform with "*".', examples: [['npm test']] }),
  format: z
    .array(z.union([filledText, commandTable.omit({ final: true })]))
    .default([])
    .describe("Formatters, which run on an agent's files before pilot takes them."),
  policy: z
    .strictObject(weights as Record<CheckName, typeof weight>)
    .default({})
    .describe("The weight of each check's findings."),
  hidden: z
    .union([hiddenEntry, z.array(hiddenEntry)])
    .default([])
    .meta({
      description: "Tests from outside the repository, laid over the gate's tree. No agent sees them.",
      examples: [['../acceptance']],
    }),
  test_evidence: z.boolean().default(true).describe("Whether to try a task's new tests without its code."),
  max_reworks: z.int().min(0).default(3).describe('How often a failed gate goes back to the agent.'),
  suppress_patterns: patternList.default([]).describe('Added lines that silence a check.'),
  test_globs: globList.default([]).describe('The files that are tests.'),
  generated_globs: globList.default([]).describe("Files that do not count towards a task's size."),
  size_factor: z.number().min(1).optional().describe('How many times its estimate a task may grow to.'),
  watch: z.array(watchTable).default([]).describe('Files outside the clone that no agent may change.'),
}).transform(({ commands, format, hidden, ...gate }) => ({
  ...gate,
  hidden: [hidden].flat().map((entry) => (typeof entry === 'string' ? { from: entry, to: null } : entry)),
  /** By platform. `""` serves tasks without one, and `"*"` any platform that has no entry. */
  commands: Object.fromEntries(
    Object.entries(Array.isArray(commands) ? { '*': commands } : commands).map(([platform, list]) => [
      platform,
      list.map(toCommand),
    ]),
  ),
  format: format.map(toCommand),
}));

function toCommand(given: string | Omit<z.infer<typeof commandTable>, 'final'>): GateCommand {
  return typeof given === 'string'
    ? plainCommand(given)
    : { final: false, ...given, dir: given.dir === '.' ? null : (given.dir ?? null) };
}
