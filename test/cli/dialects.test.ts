import { describe, expect, it } from 'vitest';
import { SAMPLES } from '../plan/samples.js';
import { exits, newUser, planOf, project, type Scene, stepsOf, TWO_TASKS } from '../support/project.js';
import { describeWithEngine } from '../support/sandboxes.js';
import { writeFiles } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';

function withPlan(path: string, scene: Scene) {
  const shop = project(scene);
  const check = async () => JSON.parse((await shop.pilot('check', path, '--json')).stdout);
  return { ...shop, check, run: () => shop.pilot('run', path, '--script', shop.script) };
}

const { openspec, steps, ...others } = SAMPLES;

itInSoak.each(Object.entries(others))('runs a plan of %s, and ticks it', async (_, { path, text, tasks }) => {
  const shop = withPlan(path, { config: { gate: {} } });
  shop.write({ [path]: text });
  await exits(0, shop.run());

  const status = await shop.status();
  expect(status.tasks.map(({ id, state }) => `${id} ${state}`)).toEqual(tasks.map((id) => `${id} done`));
  expect(shop.filesOn(status.tasks[1].branch)).toEqual(expect.arrayContaining(tasks.map((id) => `${id}.txt`)));
  expect((await shop.check()).items.filter(({ done }) => !done)).toEqual([]);
});

itInSoak('runs a plan that has nowhere to tick to its end, and leaves it alone', async () => {
  const shop = withPlan(steps.path, { config: { gate: {} } });
  shop.write({ [steps.path]: steps.text });
  await exits(0, shop.run());
  const tips = shop.git('for-each-ref', 'refs/heads');
  await exits(0, shop.run());

  expect((await shop.status()).tasks.map(({ id, state }) => `${id} ${state}`)).toEqual(['1 done', '2 done']);
  expect(shop.git('for-each-ref', 'refs/heads')).toBe(tips);
  expect(shop.read(steps.path)).toBe(steps.text);
});

itInSoak.each([
  ['steps', 'quiet-humming-kettle'],
  ['ralph', 'ralph'],
  ['taskmaster', 'taskmaster'],
])('runs a feedback phase in a plan of %s', async (dialect, name) => {
  const { path, text, tasks } = SAMPLES[dialect];
  const shop = withPlan(path, { config: { gate: {} } });
  shop.write({ [path]: text });
  await exits(0, shop.run());
  shop.write({ [`docs/private/plans/files/${name}/verification-1.json`]: '{"comment":"Sort them by date"}' });
  await exits(0, shop.run());

  expect((await shop.status()).tasks.map(({ id, state }) => `${id} ${state}`)).toEqual(
    [...tasks, 'fb1-1'].map((id) => `${id} done`),
  );
  expect((await shop.check()).tasks.at(-1)).toMatchObject({ id: 'fb1-1', done: true });
});

const CHANGE = 'openspec/changes/add-notes';
const delta = (verb: string) => `## ${verb} Requirements

### Requirement: Notes are kept

The shop SHALL keep notes.

#### Scenario: A note survives a restart

- **WHEN** the shop restarts
- **THEN** the note is there
`;

async function verifiedChange(runtime: 'host' | 'docker', verb: string) {
  const proposal =
    '## Why\n\nPeople lose their notes whenever the shop restarts, and they write in to say so.\n\n## What Changes\n\n- Keep notes\n';
  const shop = withPlan(openspec.path, {
    runtime,
    config: { gate: {} },
    turns: [
      { step: 'implement', expect_prompt: 'People lose their notes', shell: 'echo note > $PILOT_TASK.txt' },
      { task: '2', step: 'review', expect_prompt: '3. Scenario: A note survives a restart' },
    ],
  });
  shop.write({
    [openspec.path]: openspec.text,
    [`${CHANGE}/proposal.md`]: proposal,
    [`${CHANGE}/specs/notes/spec.md`]: delta(verb),
  });
  const night = await exits(0, shop.run());
  shop.write({ 'docs/private/plans/files/add-notes/verification-1.json': '{}' });
  return { shop, night, morning: await exits(0, shop.run()) };
}

describe('an OpenSpec change', () => {
  itInSoak('that the real CLI refuses to archive is reported, and keeps its work', async () => {
    const { shop, night, morning } = await verifiedChange('host', 'MODIFIED');
    expect(night).toContain('OpenSpec objects');
    expect(morning).toContain('did not archive');
    expect(shop.branches()).toEqual(['add-notes-1', 'add-notes-2', 'add-notes-base', 'main']);
    expect(shop.read(openspec.path)).not.toContain('[ ]');
  });

  describeWithEngine('in containers', () => {
    itInSoak('is archived on a last branch once it is verified', async () => {
      const { shop, night } = await verifiedChange('docker', 'ADDED');
      expect(night).not.toContain('OpenSpec objects');
      expect(shop.git('show', 'add-notes-archive:openspec/specs/notes/spec.md')).toContain('Notes are kept');
      expect(shop.filesOn('add-notes-archive').join()).toMatch(/2.txt.+changes\/archive\/[\d-]+add-notes\/tasks.md/);
      expect((await shop.status()).state).toBe('verified');
    });
  });
});

itInSoak("leaves a person's item unticked and in the checklist, and goes on", async () => {
  const plan = '## 1. Work\n\n- [ ] 1.1 Write the note\n- [ ] 1.2 Sign it in ink\n';
  const shop = project({
    plan,
    turns: [{ step: 'implement', shell: 'echo note > note.txt', result: { left_for_person: ['1.2 Sign it in ink'] } }],
  });
  expect(await exits(0, shop.run())).toMatch(/1 item left to check:\s+1\. +1 +1.2 Sign it in ink/);
  expect(shop.git('show', 'plan-1:plan.md')).toMatch(/\[x\] 1.1.+\[ \] 1.2/s);
});

itInSoak('joins up to three tasks under one gate and review', async () => {
  const shop = project({
    plan: planOf('**1-1**: Move', '**1-2**: Move more', '**1-3**: Mend imports', '**1-4**: Rest'),
    turns: [
      ...['1-1', '1-2'].map((task) => ({
        task,
        step: 'implement',
        shell: 'touch broken',
        result: { join_next: true },
      })),
      {
        task: '1-3',
        step: 'implement',
        expect_prompt: 'joined by 1-2 and 1-3',
        shell: 'mv broken moved',
        result: { join_next: true },
      },
      { task: '1-1', step: 'review', expect_prompt: ['1. Move', '3. Mend imports'] },
    ],
  });
  await exits(0, shop.run());
  expect((await shop.status()).tasks.map(({ branch }) => branch)).toEqual([
    'plan-1-1',
    'plan-1-1',
    'plan-1-1',
    'plan-1-4',
  ]);
  expect(shop.events('gate_finished')).toHaveLength(2);
  expect(shop.git('show', 'plan-1-1:plan.md').match(/\[.\]/g)).toEqual(['[x]', '[x]', '[x]', '[ ]']);
});

itInSoak('ends with one review of the whole stack, whose findings lead the report', async () => {
  const criteria = [{ number: 1, met: false, evidence: 'The second task emptied it.' }, { number: 2 }];
  const turns = [
    { step: 'final_review', expect_prompt: ['1. Task 1-1: Write a note', '+++ b/1-2.txt'], result: { criteria } },
  ];
  const shop = project({ plan: TWO_TASKS, config: { final_review: true }, turns });
  await exits(0, shop.run());
  await exits(0, shop.run());
  expect(stepsOf(shop).filter((step) => step.startsWith('final'))).toHaveLength(1);
  expect(shop.read('docs/private/plans/files/plan/report-1.html')).toMatch(
    /The final review: Not met: Task 1-1.+Tasks done.+The second task emptied it/s,
  );
});

it('writes a plan for a goal, over no file, and runs nothing', async () => {
  const tasks = [
    { title: 'Store tags', details: ['At most ten'], expected_lines: 40 },
    { title: 'Document them', depends_on: [] },
  ];
  const result = {
    title: 'Tags',
    open_questions: ['Ten enough?'],
    assumptions: ['Tags are words'],
    design: '## Tasks\n\n```',
    tasks,
  };
  const shop = project({ turns: [{ step: 'plan', expect_prompt: 'Add tags', shell: 'cat README.md', result }] });
  expect(await exits(0, shop.pilot('plan', 'Add tags', '--script', shop.script))).toContain('pilot run plan2.md');

  expect(shop.read('plan2.md')).toMatch(/^# Tags\n\n## Open questions\n\n- Ten enough\?\n\n## Assumptions/);
  expect(JSON.parse((await shop.pilot('check', 'plan2.md', '--json')).stdout)).toMatchObject({
    tasks: [
      { id: '1-1', criteria: ['Store tags', 'At most ten'], expected_lines: 40 },
      { id: '1-2', depends: [] },
    ],
    warnings: [],
  });
  expect([shop.branches(), shop.git('status', '--porcelain')]).toEqual([['main'], '?? plan2.md']);
});

it('checks a plan with no repository, and with a config warns of an unknown area', async () => {
  const user = newUser();
  const plan = planOf('**1-1**: Store tags\n  - **Protected**: bd', '**1-2**: Sign\n  - **Assignee**: human');
  writeFiles(user.dir, { 'plan.md': plan });
  expect(await exits(0, user.start(['check', 'plan.md'], user.dir))).toMatch(
    /Read as korylus: 2 items.+may change: bd.+left for a person/s,
  );
  const shop = project({ plan, config: { protected: [{ name: 'db', paths: ['db/**'] }] } });
  expect(await exits(0, shop.pilot('check', 'plan.md'))).toContain('unknown area bd');
});
