import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Clone } from '../../src/gate/clone.js';
import { UnusableTree } from '../../src/git/bundles.js';
import { Hub, PILOT_IDENTITY } from '../../src/git/hub.js';
import { readInstructions } from '../../src/git/instructions.js';
import { hostRuntime, sandboxSpec, sh } from '../support/sandboxes.js';
import { scratchDir } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';

async function scene(files: Record<string, string> = { 'a.txt': 'a\n', '.gitignore': 'ignored\n' }) {
  const hub = await Hub.open(join(scratchDir(), 'hub.git'), { PATH: process.env.PATH });
  const empty = await hub.git.text(['mktree'], { input: '' });
  const tree = await hub.overlay(
    empty,
    Object.entries(files).map(([path, content]) => ({ path, content })),
  );
  const commit = await hub.git.text([
    '-c',
    'user.name=t',
    '-c',
    'user.email=t@example.com',
    'commit-tree',
    '-m',
    'base',
    tree,
  ]);
  const sandbox = await (await hostRuntime({ tools: [] })).open(sandboxSpec());
  const clone = new Clone(hub, sandbox);
  await clone.checkOut({ commit, branch: 'work', checkoutKey: 'first' });
  const taken = async () => (await hub.list(await clone.takeTree(commit))).map(({ mode, path }) => `${mode} ${path}`);
  return { hub, commit, sandbox, clone, taken };
}

describe('a clone', () => {
  it('gives back modes, links, deletions and odd names, and no ignored file', async () => {
    const { sandbox, taken } = await scene();
    await sh(sandbox, 'rm a.txt; touch ignored run "日本 語"; chmod +x run; ln -s run link');
    expect(await taken()).toEqual(['100644 .gitignore', '120000 link', '100755 run', '100644 日本 語']);
  });

  it('keeps its files for the same ticket, and for a new one keeps only the ignored', async () => {
    const { sandbox, clone, commit } = await scene();
    await sh(sandbox, 'echo changed > a.txt; touch new ignored');
    await clone.checkOut({ commit, branch: 'work', checkoutKey: 'first' });
    expect((await sh(sandbox, 'git status --short')).stdout).toBe(' M a.txt\n?? new\n');
    await clone.checkOut({ commit, branch: 'next', checkoutKey: 'second' });
    expect((await sh(sandbox, 'git status --short --branch --ignored')).stdout).toBe('## next\n!! ignored\n');
  });

  it('advances to what a whole checkout lays, forwards and back', async () => {
    const files = { 'a.txt': 'a\n', 'gone/b': 'b\n', ignored: 'x\n', '.gitignore': 'ignored\n' };
    const { hub, sandbox, clone, commit } = await scene(files);
    const tree = await hub.overlay(commit, [
      ...['gone/b', 'ignored'].map((path) => ({ path, content: null })),
      ...['a.txt', 'gone', 'new/日本 語'].map((path) => ({ path, content: 'new\n' })),
    ]);
    const next = await hub.commit(tree, commit, 'Next', PILOT_IDENTITY);
    const look =
      'git status -sb --ignored; git log --format=%H; git ls-files -s; grep -r --exclude-dir=.git "" . | sort';
    const other = await (await hostRuntime({ tools: [] })).open(sandboxSpec());
    for (const [from, to] of [
      [commit, next],
      [next, commit],
    ]) {
      expect(await clone.advance(from, to)).toBe(true);
      await new Clone(hub, other).checkOut({ commit: to, branch: 'work', checkoutKey: to });
      const { stdout } = await sh(sandbox, look);
      expect(stdout).toContain(`## work\n${to}\n`);
      expect(stdout).toBe((await sh(other, look)).stdout);
    }
  });

  it('keeps few packs, and all of the history, over many checkouts', async () => {
    const { hub, sandbox, clone, commit: first } = await scene();
    let commit = first;
    for (let round = 1; round <= 20; round++) {
      const tree = await hub.overlay(commit, [{ path: 'a.txt', content: `${round}\n` }]);
      commit = await hub.commit(tree, commit, 'Next', PILOT_IDENTITY);
      await clone.checkOut({ commit, branch: 'work', checkoutKey: commit });
    }
    const { stdout } = await sh(sandbox, `ls "${sandbox.paths.private}"/store.git/objects/pack/*.pack | wc -l`);
    expect(Number(stdout)).toBeLessThan(10);
    expect((await sh(sandbox, 'git log -p --format= | grep -c "^+[0-9]"')).stdout).toBe('20\n');
  });

  it('loses a tracked, ignored file that the next commit lacks, as the gate needs', async () => {
    const { hub, sandbox, clone, commit } = await scene({ ignored: 'x\n', '.gitignore': 'ignored\n' });
    const tree = await hub.overlay(commit, [{ path: 'ignored', content: null }]);
    await clone.checkOut({
      commit: await hub.commit(tree, commit, 'Drop', PILOT_IDENTITY),
      branch: 'work',
      checkoutKey: 'next',
    });
    expect((await sh(sandbox, 'ls')).stdout).toBe('');
  });

  it("is still taken when both its .git and pilot's own git directory are gone", async () => {
    const { sandbox, taken } = await scene();
    await sh(sandbox, 'touch b.txt; rm -rf .git "$PRIVATE/store.git"', { env: { PRIVATE: sandbox.paths.private } });
    expect(await taken()).toEqual(['100644 .gitignore', '100644 a.txt', '100644 b.txt']);
  });

  it('is refused with the reason when the hub finds its objects unsafe', async () => {
    const { sandbox, taken } = await scene();
    await sh(sandbox, `printf '[submodule "x"]\\npath = x\\nurl = -oProxyCommand=x\\n' > .gitmodules`);
    await expect(taken()).rejects.toSatisfy(
      (error) => error instanceof UnusableTree && /gitmodulesUrl/.test(error.message),
    );
  });
});

it('reads guidance once when one file links to the other, and only names nested files', async () => {
  const { hub, sandbox, clone, commit } = await scene({ 'AGENTS.md': 'Be brief.\n', 'web/CLAUDE.md': 'Use tabs.\n' });
  await sh(sandbox, 'ln -s AGENTS.md CLAUDE.md');
  const linked = await hub.commit(await clone.takeTree(commit), commit, 'link', PILOT_IDENTITY);
  expect(await readInstructions(hub, linked)).toEqual({
    files: [{ path: 'AGENTS.md', text: 'Be brief.' }],
    nested: ['web/CLAUDE.md'],
  });
});

itInSoak("merges the hub's packs, twice at once, and keeps trees that no ref holds yet", async () => {
  const { hub, sandbox, clone, commit } = await scene();
  const trees = [];
  for (let count = 0; count < 25; count++) {
    await sh(sandbox, `echo ${count} > a.txt`);
    trees.push(await clone.takeTree(commit));
  }
  await Promise.all([hub.compact(), hub.compact()]);
  expect(await hub.git.text(['count-objects', '-v'])).toMatch(/^packs: [12]$/m);
  for (const [count, tree] of trees.entries()) expect(String(await hub.read(tree, 'a.txt'))).toBe(`${count}\n`);
});
