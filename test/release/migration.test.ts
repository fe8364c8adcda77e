import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { Journal, readJournal, readState } from '../../src/store/journal.js';
import { readReplies } from '../../src/store/page-answers.js';
import { foldersOf } from '../../src/store/places.js';
import { exits, PILOT, RECORD, RECORD_COPY, WRITE_NOTE } from '../support/project.js';
import { scratchDir } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';
import { FIXTURES, THIS_BUILD, workspace } from './workspace.mjs';

const NOT_KILLED = 7;

// It kills at every change to a file, and finishes each of those runs.
itInSoak('moves a run of format 1 into the record whole, wherever a kill falls', { timeout: 1_800_000 }, async () => {
  let kills = 0;
  for (let step = 1, isOver = false; !isOver; step++) {
    const shop = workspace(THIS_BUILD, scratchDir());
    shop.restore(join(FIXTURES, '0.1.0/answered.tar.gz'));
    shop.setScript([{ task: '1-2', ...WRITE_NOTE, expect_prompt: 'Green, please' }]);
    const run = foldersOf({ root: shop.root, gitDir: join(shop.root, '.git') }, 'plan');
    const look = async () => ({ state: readState(run), replies: await readReplies(run) });
    const before = await look();

    const hook = ['--import', join(import.meta.dirname, 'kill-at-write.mjs')];
    const options = { cwd: shop.root, env: { ...shop.env, KILL_AT: String(step) }, extendEnv: false, reject: false };
    const { exitCode, signal } = await execa(process.execPath, [...hook, PILOT, 'run'], options);
    isOver = exitCode === NOT_KILLED;
    expect(isOver || signal === 'SIGKILL').toBe(true);
    kills += Number(!isOver);
    expect(await look()).toEqual(before);

    Journal.open(run, Date.now, readJournal(run));
    expect(shop.read(RECORD_COPY)).toBe(shop.read(RECORD));
    shop.git('clean', '-xdfq', 'tmp');
    expect(await look()).toEqual(before);
    expect(existsSync(join(run.record, 'logs/1-1/001-implement.jsonl'))).toBe(true);
    await exits(0, shop.pilot('run'));
    expect((await shop.status()).tasks).toMatchObject([{ state: 'dropped' }, { state: 'done' }]);
  }
  console.log(`${kills} kills during the migration`);
  expect(kills).toBeGreaterThan(8);
});
