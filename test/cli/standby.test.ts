import { expect, test } from 'vitest';
import { exits, project, stepsOf, TWO_TASKS } from '../support/project.js';

test('the calls that follow a gate that passes are foreseen, and a rework is not taken for one', async () => {
  const noteStart = `if ps -o args= -p $PPID | grep -q -e --input-format; then when=early; else when=late; fi
    echo "$PILOT_TASK $PILOT_STEP $when" >>"$TMPDIR/starts"`;
  const shop = project({
    plan: TWO_TASKS,
    files: { 'AGENTS.md': 'Write kindly.\n' },
    config: {
      roles: { implementer: { tool: 'claude' }, reviewer: { tool: 'claude' } },
      protected: [{ name: 'db', paths: ['db/**'] }],
    },
    turns: [
      { step: 'implement', task: '1-1', shell: `${noteStart}; touch broken` },
      { step: 'rework', shell: `${noteStart}; mv broken mended` },
      { step: 'implement', shell: `${noteStart}; touch second` },
      { step: 'review', shell: noteStart },
    ],
  });
  await exits(0, shop.run());
  expect(stepsOf(shop)).toHaveLength(5);
  expect(shop.read('../starts').trim().split('\n')).toEqual([
    '1-1 implement early',
    '1-1 rework late',
    '1-1 review early',
    '1-2 implement early',
    '1-2 review early',
  ]);
});
