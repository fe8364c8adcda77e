import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { asMarkdown, libraryIn, SKILL_FOLDERS, SUBAGENT_FOLDERS } from '../../src/agents/abilities/library.js';
import { pack, UNPACK } from '../../src/agents/stdin-files.js';
import { readFolders } from '../../src/git/folders.js';
import { Hub } from '../../src/git/hub.js';
import { newUser } from '../support/project.js';
import { hostRuntime, sandboxSpec, sh } from '../support/sandboxes.js';
import { scratchDir, writeFiles } from '../support/scratch.js';

async function libraryOf(files: Record<string, string>, prepare = (_root: string) => {}) {
  const [root, user] = [scratchDir(), newUser()];
  writeFiles(root, files);
  prepare(root);
  for (const args of [['init'], ['add', '--all'], ['commit', '-m', 'Skills']]) user.git(root, ...args);
  const hub = await Hub.open(join(root, '.git'), user.env);
  const read = await readFolders(
    hub,
    user.git(root, 'rev-parse', 'HEAD'),
    [...SKILL_FOLDERS, ...SUBAGENT_FOLDERS],
    1000,
  );
  return { ...libraryIn(read.files), leftOut: read.leftOut };
}

it('brings whole skills into a sandbox, through links but never from outside the repository', async () => {
  const { skills, leftOut } = await libraryOf(
    {
      'shared/notes/SKILL.md': 'first',
      'shared/notes/my scripts/run.sh': '#!/bin/sh\necho ran',
      'shared/notes/empty': '',
      'shared/notes/film.bin': 'x'.repeat(2000),
      '.claude/settings.json': '{}',
      '.agents/skills/notes/SKILL.md': 'second',
      '.agents/skills/notes/extra.md': 'of the second',
      '.agents/skills/no-skill/README.md': '',
    },
    (root) => {
      chmodSync(join(root, 'shared/notes/my scripts/run.sh'), 0o755);
      symlinkSync('../shared/', join(root, '.claude/skills'));
      symlinkSync('/etc/passwd', join(root, 'shared/notes/absolute'));
      symlinkSync('../../../outside', join(root, 'shared/notes/above'));
      symlinkSync('loop', join(root, 'shared/notes/loop'));
    },
  );
  expect(Object.keys(skills).sort()).toEqual(['notes/SKILL.md', 'notes/empty', 'notes/my scripts/run.sh']);
  expect(leftOut).toEqual(['.claude/skills/notes/film.bin']);

  const sandbox = await (await hostRuntime()).open(sandboxSpec());
  const script = `${UNPACK}\nunpack . && cat notes/empty notes/SKILL.md && "notes/my scripts/run.sh"`;
  expect((await sh(sandbox, script, { stdin: pack(skills) })).stdout).toBe('firstran\n');
});

it('reads subagents as people save them, and passes on no hook', async () => {
  const { subagents, unread } = await libraryOf({
    '.claude/agents/a.md':
      '\uFEFF---\r\nname: Code Auditor\r\ndescription: Use it. Example: sums\r\ntools: Read\r\n---\r\nCount.\r\n',
    '.claude/agents/team/b.md': '---\ndescription: B\nhooks:\n  Stop: []\n---\nBe.\n',
    '.claude/agents/README.md': 'Our agents.',
    '.claude/agents/blank.md': 'No front matter.',
    '.codex/agents/c.toml': 'description = "C"\ndeveloper_instructions = "See."',
    '.github/agents/b.agent.md': '---\ndescription: Hidden by the first\n---\nNo.\n',
  });
  const written = (folder: string) => subagents.map((each) => asMarkdown(each, { folder, keys: ['tools'] })).sort();

  expect(written('.claude')).toEqual([
    '---\nname: b\ndescription: B\n---\nBe.\n',
    '---\nname: c\ndescription: C\n---\nSee.\n',
    '---\nname: code-auditor\ndescription: "Use it. Example: sums"\ntools: Read\n---\nCount.\n',
  ]);
  expect(written('.gemini').join('')).not.toContain('tools');
  expect(unread).toEqual(['.claude/agents/blank.md']);
});
