import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchDir } from '../support/scratch.js';
import { interfaceOf } from './interface.mjs';
import { FIXTURES, THIS_BUILD } from './workspace.mjs';

it.each(readdirSync(FIXTURES))('keeps the commands, config, exit codes, JSON and routes of %s', async (release) => {
  const released = readFileSync(join(FIXTURES, release, 'interface.txt'), 'utf8')
    .trimEnd()
    .split('\n');
  const today = await interfaceOf(THIS_BUILD, join(FIXTURES, release), scratchDir());
  expect(released.filter((fact) => !today.includes(fact))).toEqual([]);
});
