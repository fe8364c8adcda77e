import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchDir } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';
import { interfaceOf } from './interface.mjs';
import { FIXTURES, THIS_BUILD } from './workspace.mjs';

const [latest, ...earlier] = readdirSync(FIXTURES).sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));

const factsOf = (release: string) =>
  readFileSync(join(FIXTURES, release, 'interface.txt'), 'utf8')
    .trimEnd()
    .split('\n');

async function keepsTheInterfaceOf(release: string) {
  const today = await interfaceOf(THIS_BUILD, join(FIXTURES, release), scratchDir());
  expect(factsOf(release).filter((fact) => !today.includes(fact))).toEqual([]);
}

it(`keeps the commands, config, exit codes, JSON and routes of ${latest}`, () => keepsTheInterfaceOf(latest));

it.each(earlier)('and those include all of %s', (release) => {
  expect(factsOf(latest)).toEqual(expect.arrayContaining(factsOf(release)));
});

itInSoak.each(earlier)('keeps them on the runs that %s stored, too', keepsTheInterfaceOf);
