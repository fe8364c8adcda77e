import { stringify } from 'yaml';
import { parseConfig } from '../../src/config/parse.js';
import { selectedBy } from '../../src/gate/select-commands.js';
import { Files } from '../../src/init/files.js';
import { renderConfig } from '../../src/init/render.js';
import { survey } from '../../src/init/survey.js';
import { scratchDir, writeFiles } from '../support/scratch.js';

export const manifest = (more: object = {}) => JSON.stringify({ scripts: { test: 'node --test' }, ...more });

/** A GitHub workflow's file. A step that is a text is one to run, and a job that is a list is its steps. */
export function workflow(jobs: Record<string, object>, more: object = {}, name = 'ci') {
  const full = Object.entries(jobs).map(([id, given]) => {
    const job = Array.isArray(given) ? { steps: given } : given;
    const steps = job.steps.map((step) => (typeof step === 'string' ? { run: step } : step));
    return [id, { 'runs-on': 'ubuntu-latest', ...job, steps }];
  });
  return { [`.github/workflows/${name}.yml`]: stringify({ on: ['push'], jobs: Object.fromEntries(full), ...more }) };
}

/** A GitHub expression. */
export const expression = (source: string) => `$\{{ ${source} }}`;

/** The config that init writes for these files, on a machine with no package manager unless `env` gives one. */
export async function configFor(files: Record<string, string>, env = { PATH: scratchDir() }) {
  const root = scratchDir();
  writeFiles(root, files);
  const found = await survey(new Files(root, Object.keys(files)), env);
  const text = renderConfig({ ...found, implementer: 'claude', reviewer: 'codex' });
  const config = parseConfig(text, 'koryluspilot.toml');
  const commands = config.gate.commands['*'] ?? [];
  return {
    ...config,
    ...config.sandbox,
    found,
    text,
    commands,
    runs: commands.map(({ run }) => run),
    notes: found.notes.join('\n'),
    selected: (path: string) => commands.filter((each) => selectedBy(each, [path])).map(({ run }) => run),
  };
}
