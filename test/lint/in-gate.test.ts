import { describe, expect } from 'vitest';
import { shippedPath } from '../../src/support/shipped.js';
import { shellWord } from '../../src/support/text.js';
import { exits, project, stepsOf } from '../support/project.js';
import { describeWithEngine } from '../support/sandboxes.js';
import { itInSoak } from '../support/soak.js';

function gatesNewLines(runtime: 'host' | 'docker') {
  itInSoak('sends back a task’s violations, and not those of the base', async () => {
    const shop = project({
      runtime,
      files: { 'old.ts': '// Go 言語\n', 'old.md': '一。二。\n' },
      config: { gate: { commands: ['koryluslint comment -base=origin/main && pilot lint md -base=plan-base'] } },
      turns: [
        {
          step: 'implement',
          shell: `echo '// a 例' > a.ts; echo '# 例' > a.sh; echo 'package a' > a.go; echo '三。' > a.md`,
        },
        {
          step: 'rework',
          expect_prompt: 'a.ts:1: §3.2',
          shell: `koryluslint comment -base=main | grep -q '^a.ts:1' && echo '// a例' > a.ts`,
        },
      ],
    });
    await exits(0, shop.run());
    expect(stepsOf(shop)).toEqual(['implement implementer', 'rework implementer', 'review reviewer']);
    expect(shop.git('show', 'plan-1-1:a.ts')).toBe('// a例');
  });
}

describe('the linter in a gate on the host', () => gatesNewLines('host'));
describeWithEngine('the linter in a gate in a container', () => gatesNewLines('docker'));

itInSoak('names the base behind a gate runner too, whose owner provides the linter', async () => {
  const linter = [process.execPath, shippedPath('dist/cli/koryluslint.js')].map(shellWord).join(' ');
  const shop = project({
    files: { 'old.ts': '// Go 言語\n' },
    config: { gate: { runner: ['env'], commands: [`${linter} comment -base=main`] } },
  });
  await exits(0, shop.run());
});
