import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { WRITE_NOTE } from '../support/project.js';
import { scratchDir } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';
import { FIXTURES, THIS_BUILD, workspace } from './workspace.mjs';

// make-fixtures.mjs shows how each run came to stand where it does.

describe.each(readdirSync(FIXTURES))('a run that %s stored', (release) => {
  /** Restores a run, which must look as it did to its release. `turns` play from here on. */
  async function open(name: string, turns: object[] = []) {
    const shop = workspace(THIS_BUILD, scratchDir());
    const stored = shop.restore(join(FIXTURES, release, `${name}.tar.gz`));
    const status = JSON.stringify(await shop.status());
    // The commands of 0.1.0 do not name their stop where several are open. They still work, as `finish` shows.
    expect(JSON.parse(release === '0.1.0' ? status.replaceAll(/ -stop=\w+/g, '') : status)).toMatchObject(stored);
    shop.setScript([...turns, WRITE_NOTE]);
    const exits = async (code: number, command: string) => {
      const { exitCode, all } = await shop.pilot(...command.split(' ').slice(1));
      expect(exitCode, all).toBe(code);
    };
    return {
      ...shop,
      stored,
      exits,
      notesOn: (branch: string) => shop.git('ls-tree', '--name-only', branch).match(/^(.+\.txt|broken)$/gm),
      /** Follows the printed commands, and returns the tasks. A fix may add one stop, at the review limit. */
      async finish() {
        let status = stored;
        for (let left = stored.stops.length + 1; left > 0 && status.stops.length > 0; left--) {
          const { exitCode, all } = await shop.pilot(...status.stops[0].resume.split(' ').slice(1));
          expect([0, 2], all).toContain(exitCode);
          status = await shop.status();
        }
        expect(status).toMatchObject({ state: 'awaiting_check', stops: [] });
        return status.tasks;
      },
    };
  }

  // The runs that only `make soak` goes on with.
  it.each(['verdict', 'lanes', 'plan-changed', 'keep-going', 'restacked'])('%s: opens as it was', async (name) => {
    await open(name);
  });

  it('finished: keeps its branch, and is verified in the report', async () => {
    const shop = await open('finished');
    const tip = shop.git('rev-parse', 'plan-1-1');
    await shop.serving(async (url) => {
      expect(await (await fetch(url)).text()).toContain('Read the note');
      await fetch(url, { method: 'POST', body: 'version=1&status:task/1-1/1=ok' });
    });
    await shop.exits(0, 'pilot run');
    expect(await shop.status()).toMatchObject({ state: 'verified', costs: shop.stored.costs });
    expect(shop.git('rev-parse', 'plan-1-1')).toBe(tip);
  });

  itInSoak('with a verdict: turns its feedback into a task', async () => {
    const shop = await open('verdict', [{ step: 'feedback', expect_prompt: ['Read the note', 'The ink is green'] }]);
    await shop.exits(0, 'pilot run');
    expect(shop.notesOn('plan-fb1-1')).toEqual(['1-1.txt', 'fb1-1.txt']);
    expect(shop.read((await shop.status()).report)).toMatch(/report 2.+NG last time.+The ink is green/s);
  });

  it('answered in the report: passes the answer on, and drops the chosen task', async () => {
    const shop = await open('answered', [{ task: '1-2', ...WRITE_NOTE, expect_prompt: 'Green, please' }]);
    await shop.exits(0, 'pilot run');
    expect((await shop.status()).tasks).toMatchObject([{ state: 'dropped' }, { state: 'done' }]);
    expect(shop.notesOn('plan-1-2')).toEqual(['1-2.txt']);
  });

  itInSoak('in lanes, with five tasks stopped for five reasons: stacks them all', async () => {
    const shop = await open('lanes', [
      { task: '1-4', step: 'fix', expect_prompt: 'Chosen: Say more', shell: 'echo more >> 1-4.txt' },
    ]);
    shop.git('switch', '--quiet', 'plan-1-1-wip');
    shop.git('rm', '--quiet', 'broken');
    shop.git('commit', '--quiet', '--message', 'Mend the build');
    shop.git('switch', '--quiet', 'main');
    const review = 'docs/private/reviews/plan-1-4-001.md';
    shop.write({ [review]: shop.read(review).replace('[ ] Say more', '[x] Say more') });
    const tasks = await shop.finish();
    const notes = tasks.map(({ branch }) => shop.notesOn(branch));
    expect(notes).toContainEqual(['1-1.txt', '1-2.txt', '1-3.txt', '1-4.txt', '1-5.txt']);
    for (const id of ['1-4', '1-5']) expect(shop.git('show', `plan-${id}:${id}.txt`)).toBe('note\nmore');
  });

  it('out of budget: goes on with a new one', async () => {
    const shop = await open('budget');
    await shop.finish();
    expect(shop.notesOn('plan-1-1')).toEqual(['1-1.txt']);
  });

  itInSoak('with a changed plan: does the new task', async () => {
    const shop = await open('plan-changed');
    await shop.finish();
    expect(shop.notesOn('plan-1-2')).toEqual(['1-1.txt', '1-2.txt']);
  });

  itInSoak('with points carried by --keep-going: takes a yes for each', async () => {
    const shop = await open('keep-going');
    await shop.finish();
    expect(shop.notesOn('plan-1-1')).toEqual(['1-1.txt']);
  });

  itInSoak('synced, and with a task to redo: does that again below the other', async () => {
    const again = { task: '1-1', step: 'implement', expect_prompt: 'In verse', shell: 'echo verse > poem.txt' };
    const shop = await open('restacked', [again]);
    await shop.exits(0, 'pilot run');
    expect(shop.notesOn('plan-1-1')).toEqual(['base.txt', 'poem.txt']);
    expect(shop.notesOn('plan-1-2')).toEqual(['1-2.txt', 'base.txt', 'poem.txt']);
  });
});
