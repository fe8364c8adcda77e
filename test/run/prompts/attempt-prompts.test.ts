import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { type Request, recorder, uncacheable } from '../../../bench/prompt-cache.js';
import { exits, planOf, project, requestChanges } from '../../support/project.js';
import { writeFiles } from '../../support/scratch.js';

const NOTE = 'Like this:\n\n\n    *  <b>tea</b> & {{cake}}  \n\t# no more';

it('a conversation hears nothing twice, and keeps its cache from step to step', async () => {
  const shop = project({
    plan: planOf('**1-1**: Sell tea\n  - In tins', '**1-2**: Sell cake'),
    files: { 'AGENTS.md': 'Use tabs.\n' },
    turns: [
      { task: '1-1', step: 'implement', shell: 'touch tea broken', expect_prompt: NOTE },
      {
        step: 'rework',
        shell: 'rm broken; cp "$CLAUDE_CONFIG_DIR/../private/prompt.md" copy',
        expect_prompt: ['In tins', NOTE],
      },
      { task: '1-1', step: 'review', result: requestChanges(), expect_prompt: NOTE },
      { task: '1-1', step: 'review' },
      { step: 'fix', shell: 'echo more > tea', expect_prompt: ['In tins', 'Use tabs.', 'fields of a review'] },
    ],
  });
  const log = join(shop.dir, 'requests.jsonl');
  writeFiles(shop.dir, { 'recorder.mjs': recorder(log) });
  const flags = ['--import', join(shop.dir, 'recorder.mjs')];
  await exits(0, shop.start(['run', 'plan.md', '--script', shop.script, '--note', NOTE], shop.root, flags));

  const requests: Request[] = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const counts = uncacheable(requests);
  const firstWith = (text: string) => {
    const index = requests.findIndex(({ body }) => JSON.stringify(body).includes(text));
    const times = (part: string) => JSON.stringify(requests[index].body).split(part).length - 1;
    return { times, ...counts[index] };
  };
  const [rework, fix, next] = ['What the gate found', 'What to change', '## Task 1-2'].map(firstWith);
  expect([rework.times('In tins'), rework.times('Use tabs.'), fix.times('Use tabs.')]).toEqual([1, 1, 1]);
  expect([rework.own, next.own].map((bytes) => bytes < 1500)).toEqual([true, true]);
  expect(fix.all - fix.own).toBeLessThan(1500);
  expect(shop.git('show', `${shop.events('task_started')[0].branch}:copy`)).toMatch(/In tins.*What the gate found/s);
});
