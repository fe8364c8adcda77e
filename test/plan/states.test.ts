import { describe, expect, it } from 'vitest';
import { parsePlan } from '../../src/plan/parse.js';
import { setTicks, withoutTicks } from '../../src/plan/tick.js';

/** Each item as `LINE state`, then each warning as `LINE!`. */
function reading(text: string) {
  const { items, tasks, leftOut, warnings } = parsePlan(text, 'plan.md');
  const isForPerson = (key) => tasks.some((task) => task.forPerson && task.items.includes(key));
  return [
    ...items.map(({ key, line, done }) => `${line} ${done ? 'done' : isForPerson(key) ? 'person' : 'open'}`),
    ...leftOut.map(({ line, reason }) => `${line} ${reason}`),
    ...warnings.map(({ line }) => `${line}!`),
  ].join(', ');
}

function tickAll(text: string, ticked = true) {
  const { items, dialect } = parsePlan(text, 'plan.md');
  const keys = items.map(({ key }) => key);
  const after = setTicks(text, keys, ticked, { dialect });
  expect(withoutTicks(after, dialect)).toBe(withoutTicks(text, dialect));
  expect(parsePlan(after, 'plan.md').items.map(({ key }) => key)).toEqual(keys);
  return after;
}

describe.each<[string, [string, string][]]>([
  [
    'a box',
    [
      ['- [x] 1 Kettle\n  - [ ] 1.1 Pour', '1 open, 2!'],
      ['- [x] 1. Kettle\n  - [ ] 1.1 Pour', '2 open'],
      ['- [x] T001 Kettle\n  - [x] Fill\n    - [ ] Pour', '1 open, 3!'],
      ['- [x] Kettle\n  - [ ] ~~Pour~~', '1 done'],
      ['## Tasks\n- [x] **1**: Kettle\n  - [ ] 1.1 Pour', '2 done, 3!'],
      ['- [ ] 1. Kettle\n  - [x] 1.1 Pour', '2 done, 1!'],
      ['- [?] Pour\n- [!] Stir\n- [>] Sip\n- [/] Wash', '1 open, 2 open, 3 open, 4 open'],
      ['## Tasks\n- [?] **1**: Pour', '2 open'],
      ['- [✓] Pour\n- [✅] Stir', '1 done, 2 done'],
      ['- [-] Pour', '1 open, 1!'],
      ['- [ ] Pour ✅\n- [ ] Stir (done)', '1 open, 2 open, 1!, 2!'],
      ['- [ ] ~~Pour~~ no longer needed\n- [ ] ~~Stir~~\n- [ ] Use ~~tea~~ coffee', '1 open, 3 open, 2 cancelled, 1!'],
      [
        '- [ ] Pour (cancelled)\n- [ ] [DEFERRED] Stir\n- [ ] Show cancelled orders',
        '3 open, 1 cancelled, 2 deferred, 1!, 2!',
      ],
      ["- [ ] Pour\n## Won't do\n- [ ] Stir", '1 open, 3 cancelled, 3!'],
    ],
  ],
  [
    'work for a person',
    [
      [
        '- [ ] T001 [MANUAL] Buy the domain\n- [ ] T002 [P] [HUMAN] Sign\n- [ ] T003 Write the manual',
        '1 person, 2 person, 3 open',
      ],
      ['- [ ] **HUMAN:** Sign\n- [ ] Pay (MANUAL)\n- [ ] Add `[manual]` mode', '1 person, 2 person, 3 open'],
      ['- [ ] Sync (manual)', '1 person, 1!'],
      ['## Tasks\n- [ ] **1**: [Manual] Buy the domain', '2 person'],
      ['### Task 1: [HUMAN] Sign\n### Task 2: Pay\n- [ ] [MANUAL] Call the bank', '1 person, 2 person'],
      ['- [ ] 1. [MANUAL] Domain\n- [ ] 1.1 Buy it', '2 person'],
      ['- [ ] Pour\n## Manual steps\n- [ ] Sign', '1 open, 3 person'],
      ['### Task 1: Launch\n- [ ] Build\n- [ ] [MANUAL] Sign', '1 open, 3!'],
    ],
  ],
  [
    'a heading',
    [
      ['## Task 1: Rename it ✅\n## Task 2: Test it', '1 done, 2 open'],
      [
        '## ✅ Task 1: a\n## Task 2: b (DONE)\n## Task 3: c — Completed\n## [DONE] Task 4: d\n## Task 5 ✅: e',
        '1 done, 2 done, 3 done, 4 done, 5 done',
      ],
      ['## Task 1: a\n**Status:** Done\n## Task 2: b\nStatus: not done', '1 done, 3 open, 3!'],
      [
        '## Task 1: Show a ✅\n## Task 2: Mark it DONE\n## Task 3: b ✅ (partially)',
        '1 open, 2 open, 3 open, 1!, 2!, 3!',
      ],
      ['## Task 1: Count what is done\n## Task 2: Complete the form', '1 open, 2 open'],
      ['## Task 1: Reply\n- status: completed\n## Task 2: Done: a page\n## Task 3: DONE: b', '1 open, 3 open, 4 done'],
      ['## Task 1: Reply\nIt prints:\n\nStatus: done\n## Task 2 - Complete', '1 open, 5 open, 1!, 5!'],
      ['## Task 1: a\n✅ Done\n## Task 2: b\nDone when it rings.', '1 done, 3 open'],
      ['## Task 1: a\n```\nStatus: done\n```', '1 open'],
      ['| Task 1 | ✅ |\n\n## Task 1: a', '3 open, 1!'],
      ['## Task 1: Pour ✅\n- [ ] b', '1 open, 1!'],
      [
        '## ~~Task 1: a~~\n## Task 2: ~~b~~\n## Task 3: c (skipped)\n## Task 4: d',
        '4 open, 1 cancelled, 2 cancelled, 3 cancelled, 3!',
      ],
      ['## Phase 1: Tea ✅\n### Step 1: b\n## Phase 2: c\n### Step 1: d\n## Phase 3: e', '2 done, 4 open, 5 open'],
      ['# Plan\nStatus: complete\n## Step 1: a', '3 open, 3!'],
      ['### [ ] 1. Add the timer\n### [x] 2. Ring\n## Verification\n- [ ] It rings', '1 open, 2 done'],
      ['### [x] Task 1: a\n### Task 2: [ ] b\n### [x] Task 3: c\n- [ ] d', '1 done, 2 open, 3 open, 4!'],
    ],
  ],
  [
    'a summary',
    [
      ['- [ ] **Phase 1: Timer**\n## Phase 1: Timer\n- [ ] Count\n- [x] Ring', '3 open, 4 done'],
      ['- [ ] [Timer](#timer)\n## Timer\n- [ ] Count', '3 open'],
      ['- [ ] Phase 1: Clock\n## Phase 1: Timer\n- [ ] Count', '1 open, 3 open, 1!'],
      ['- [x] Task 1: a\n- [ ] Task 2: b\n## Task 1: a\n## Task 2: b', '3 done, 4 open'],
      ['- [x] Step 1: a\n- [ ] Step 2: b\n## Step 1: a\n## Step 2: b', '1 done, 2 open'],
      ['## Milestones\n### Milestone 1: a\n## Work\n### Milestone 1: a\nAt length.', '4 open'],
    ],
  ],
  [
    'steps with no boxes',
    [
      ['# Plan\n## Step 1: a\n1. b\n## Step 2 - c\n## Verification\n### Step 1: d', '2 open, 4 open'],
      ['## Context\n1. a\n## Steps\n1. b\n   - c\n2. d ✅\n## Verification\n1. e', '4 open, 6 done'],
      ['## Changes\n### 1. a\n### 2. b\n### Tests', '2 open, 3 open, 4!'],
      ['## Context\n## 1. a\n## 2. b\n## Verification\n- [ ] c', '2 open, 3 open'],
      ['## Changes\n### `a.ts`\n### `b.ts`', '2 open, 3 open'],
      ['**Step 1: a**\n\nb\n\n**Step 2: c**', '1 open, 5 open'],
      ['# Plan\n1. a\n2. b', '2 open, 3 open'],
      ['## Step 1: a\n- [x] b\n## Step 2: c', '1 done, 3 open'],
      ['## Web\n### Step 1: Test\n## API\n### Step 1: Test', '2 open, 4 open, 4!'],
      ['# Notes\n1. a', '2 open, 2!'],
      ['## Steps\n1. a\n## Next steps\n1. b', '2 open, 4!'],
    ],
  ],
  [
    'what no rule explains',
    [
      ...[
        '> - [ ] b',
        '| b | [ ] |',
        '- [o] b',
        '- [❌] b',
        '- [TODO] b',
        '- ⬜ b',
        '- **[ ]** b',
        '- b [ ]',
        '[ ] b',
        '<details>- [ ] b <p> [ ] </p>',
        '## Step 2: b',
        '## Task: b',
      ].map((line): [string, string] => [`- [ ] a\n\n${line}`, '1 open, 3!']),
      ['- [ ] a\n\n- [P] b\n- [1] c\n- [x](d)\n- `[ ]` e\n\n```\n- [ ] f\n```\n<!-- - [ ] g -->', '1 open'],
      ['1. [x] a\n2. b', '1 done, 2!'],
      ['## Task 1: a\n- [ ] b\n## Add CLI options\n- [ ] c', '1 open, 4!'],
      ['- [ ] a\n## Acceptance criteria\n- [ ] b', '1 open, 3 open, 3!'],
      ['- [ ] 1. a\n- [ ] 1.1 b\n- [ ] c', '2 open, 3!'],
      ['## Task 1: a\n- [ ] b\n## Cleanup\n- [ ] c\n## Task B: d', '1 open, 4!, 5!'],
      ['## 1. a\n- [ ] 1.1 b\n## 2. c\n- d', '2 open, 3!'],
      ['## Tasks\n- [ ] **1**: a\n## More\n- [ ] b\n## Open questions\n- [ ] c', '2 open, 4!'],
    ],
  ],
])('%s', (_, rows) => {
  it.each(rows)('%j is %s', (text, expected) => {
    expect(reading(text)).toBe(expected);
    tickAll(tickAll(text), false);
  });
});

it.each([
  ['### [ ] 1. a\n## Verification\n- [ ] b', '### [x] 1. a\n## Verification\n- [ ] b'],
  ['- [ ] Phase 1: a\n## [ ] Phase 1: a\n- [?] b', '- [x] Phase 1: a\n## [x] Phase 1: a\n- [x] b'],
  ['## Task 1: a\n- [ ] b\n- [ ] ~~c~~\n- [ ] [HUMAN] d', '## Task 1: a\n- [x] b\n- [ ] ~~c~~\n- [ ] [HUMAN] d'],
  ['## Step 1: a\r\n', '## Step 1: a\r\n'],
])('ticks %j as %j', (before, after) => {
  expect(tickAll(before)).toBe(after);
});

it('names every line of many unread boxes', () => {
  const { warnings } = parsePlan(`- [ ] a\n\n${'> - [ ] b\n'.repeat(7)}`, 'plan.md');
  expect(warnings.map(({ line }) => line)).toEqual([3, 4, 5, 6, 7]);
  expect(warnings.at(-1)?.message).toContain('lines 8, 9');
});

it('gives the agents what follows the steps, and the last step the checks', () => {
  const plan = parsePlan('## Step 1: a\n**Verify**: it opens\n## Verification\n- [ ] It rings', 'plan.md');
  expect(plan).toMatchObject({ tasks: [{ criteria: ['a', 'it opens', 'It rings'] }], warnings: [] });
  expect(plan.design).toContain('It rings');
});

it('keeps the key of a step that a person marks done', () => {
  const itemOf = (text: string) => parsePlan(text, 'plan.md').items[0];
  expect(itemOf('## Step 1: Sign ✅')).toEqual({ ...itemOf('## Step 1: Sign'), done: true });
});

it('renumbers no task when another is cancelled', () => {
  expect(parsePlan('- [ ] ~~a~~\n- [ ] b', 'plan.md').tasks).toMatchObject([{ id: '2', dependsOn: [] }]);
});

it.each(['the parser above (it came with REQ-4)', 'Node 20 being installed', 'PR #12'])(
  'keeps the written order, with a warning, for "Depends on: %s"',
  (value) => {
    for (const text of ['- [ ] a\n\n- [ ] b', '## Tasks\n- [ ] **1**: a\n- [ ] **2**: b']) {
      const plan = parsePlan(`${text}\n  - Depends on: ${value}`, 'plan.md');
      expect(plan).toMatchObject({ tasks: [{}, { dependsOn: ['1'] }], warnings: [{ line: 4 }] });
    }
  },
);
