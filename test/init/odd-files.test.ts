import fc from 'fast-check';
import { expect, test } from 'vitest';
import { configFor, manifest } from './config-for.js';

const KEYS = `jobs steps run if env services image ports strategy matrix include uses with working-directory script extends
  build context dockerfile args environment env_file dockerComposeFile service features mounts containerEnv postCreateCommand`;
const WORDS = [
  'npm test',
  'make',
  'cd ..',
  'cd /',
  '&&',
  '|',
  '(',
  ')',
  '"',
  "'",
  '$(',
  '${{',
  '}}',
  '\n',
  '<<A',
  '..',
  'postgres',
  '\\',
  'A=',
  '',
];

const text = fc.array(fc.constantFrom(...WORDS), { maxLength: 6 }).map((words) => words.join(' '));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    text,
    fc.constantFrom(null, true, 7),
    fc.array(tie('value'), { maxLength: 2 }),
    tie('table'),
  ),
  table: fc.dictionary(fc.constantFrom(...KEYS.split(/\s+/)), tie('value'), { maxKeys: 8 }),
}));
const table = fc.dictionary(fc.constantFrom(...KEYS.split(/\s+/)), value, { maxKeys: 12 });

test('files of any shape give a config that loads', async () => {
  const property = fc.asyncProperty(table, table, text, async (a, b, script) => {
    const { found } = await configFor({
      'package.json': manifest({ scripts: { test: script, lint: 'make' }, workspaces: a.script }),
      Makefile: `test: test\n\t${script}`,
      '.github/workflows/ci.yml': JSON.stringify({
        jobs: { a, test: { ...a, steps: [b, { ...b, run: `${script}\nnpm test` }] } },
      }),
      '.gitlab-ci.yml': JSON.stringify({ ...b, a }),
      '.devcontainer.json': JSON.stringify(a),
      'compose.yml': JSON.stringify({ services: { a, db: { ...b, image: 'postgres' } } }),
    });
    expect(found.found[0]).toBe('npm');
  });
  await fc.assert(property, { seed: 14, numRuns: 20 });
});
