import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { z } from 'zod';
import type { Edit } from '../../../config/edit.js';
import { hasFailed } from '../../../core/state/command-results.js';
import type { Files } from '../../../init/files.js';
import { pattern } from '../../../init/presets.js';
import { shippedPath } from '../../../support/shipped.js';
import type { Examination } from '../examination.js';
import type { Remedy } from './remedy.js';

const cure = z.strictObject({
  packages: z.array(z.string()).default([]),
  setup: z.string().optional(),
  env: z.record(z.string(), z.string()).default({}),
});
const knowledge = z.strictObject({
  missing_program: z.array(pattern),
  programs: z.array(cure.extend({ names: z.array(z.string()) })),
  signs: z.array(cure.extend({ pattern })),
});

interface Lack extends z.infer<typeof cure> {
  /** The words of the output that show it. */
  sign: string;
  /** What stands for `{}`. */
  name: string;
}

/** System packages, tools and settings that the failed commands say they lack. */
export function toolRemedies(examination: Examination, files: Files): Remedy[] {
  const { runtime, packages, setup, env } = examination.config.sandbox;
  if (examination.config.gate.runner !== null) return [];
  return lacksIn(examination, files).flatMap((lack): Remedy[] => {
    const command = lack.setup?.replace('{}', lack.name);
    const newPackages = runtime === 'host' ? [] : lack.packages.filter((name) => !packages.includes(name));
    const newSetup = command === undefined || setup.includes(command) ? [] : [command];
    const newEnv = Object.entries(lack.env).filter(([name]) => !Object.hasOwn(env, name));
    const added = [...newPackages, ...newSetup, ...newEnv.map((pair) => pair.join('='))].join(', ');
    if (added === '') return [];
    const edits: Edit[] = [
      { add: newPackages, to: ['sandbox', 'packages'] },
      { add: newSetup, to: ['sandbox', 'setup'], atStart: true },
      ...newEnv.map(([name, value]) => ({ set: ['sandbox', 'env', name], to: value })),
    ];
    const helped = (after: Examination): boolean =>
      isOnlyRefused(after, command) ||
      (after.evidence.runs !== null &&
        !after.evidence.failed.some((run) => run.command === command) &&
        !lacksIn(after, files).some(({ name, sign }) => (name === '' ? sign === lack.sign : name === lack.name)));
    return [{ reason: `A command failed with "${lack.sign}".`, edits, trial: { label: `with ${added}`, helped } }];
  });
}

/** An install that only lacks its registry is still the cure. The hosts are mended next. */
function isOnlyRefused({ evidence }: Examination, command: string | undefined): boolean {
  return evidence.refused.size > 0 && evidence.failed.some((run) => run.command === command);
}

function lacksIn({ evidence }: Examination, files: Files): Lack[] {
  const known = knowledge.parse(parse(readFileSync(shippedPath('config/remedies.toml'), 'utf8')));
  // A flake's output is that of the run that failed.
  const failures = (evidence.runs ?? []).filter((run) => hasFailed(run) || run.flaky);
  const output = failures.map((run) => run.output).join('\n');
  const signsOf = (wanted: RegExp): Pick<Lack, 'sign' | 'name'>[] =>
    [...output.matchAll(wanted)].map(([sign, name = '']) => ({ sign: sign.replace(/^: /, ''), name }));
  const programs = known.missing_program.flatMap(signsOf).flatMap((found): Lack[] => {
    const entry = known.programs.find(({ names }) => names.includes(found.name));
    if (entry !== undefined) return [{ ...entry, ...found }];
    // Debian's copy of a dependency would hide that setup does not install the project's own.
    const isDependency = files.own('package.json').some((path) => files.text(path).includes(`"${found.name}":`));
    return isDependency || !/^[a-z0-9][a-z0-9.+-]+$/.test(found.name)
      ? []
      : [{ packages: [found.name], env: {}, ...found }];
  });
  return [
    ...known.signs.flatMap((entry) => signsOf(entry.pattern).map((found) => ({ ...entry, ...found }))),
    ...programs,
  ];
}
