import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { fetchAgentCli } from '../../src/sandbox/agent-clis.js';
import { hostPlatform } from '../../src/sandbox/platform.js';
import { project, requestChanges, TWO_TASKS } from '../support/project.js';
import { cacheDir } from '../support/sandboxes.js';
import { writeFiles } from '../support/scratch.js';

it('runs a config of runners alone, with the real CLIs and no engine', async () => {
  const clis = await Promise.all(
    ['claude', 'codex'].map((tool) => fetchAgentCli(tool, hostPlatform(), { cacheDir, env: {} })),
  );
  const shop = project({
    plan: TWO_TASKS,
    turns: [
      { task: '1-2', step: 'review', result: requestChanges() },
      { task: '1-2', step: 'review' },
      { step: 'fix', shell: 'touch broken' },
      { step: 'rework', shell: 'mv broken mended' },
    ],
  });
  const box = join(shop.dir, 'box');
  writeFiles(shop.dir, {
    box: `#!/bin/sh
      if [ "$1" = gate ]; then cd "${shop.home}"; else cd "${shop.dataDir}/shop/clones/$1"; fi
      shift
      PATH="${clis.map(({ binDir }) => binDir).join(':')}:$PATH" exec "$@"`,
  });
  chmodSync(box, 0o755);
  shop.setConfig({
    sandbox: { runtime: 'docker', setup: ['mkdir -p installed && touch installed/it'] },
    roles: {
      implementer: { tool: 'claude', runner: [box, 'implementer'] },
      reviewer: { tool: 'codex', sandbox: 'danger-full-access', runner: [box, 'reviewer'] },
    },
    gate: { runner: [box, 'gate'], commands: ['test -e installed/it && test ! -e broken'] },
  });
  const { exitCode, all } = await shop.run();

  expect(exitCode, all).toBe(0);
  expect(shop.git('diff', '--name-only', 'main', 'plan-1-2').split('\n')).toEqual([
    '1-1.txt',
    '1-2.txt',
    'mended',
    'plan.md',
  ]);
});
