const graph = {
  version: '1.0',
  feature: 'Notes',
  status: 'pending',
  tasks: [
    {
      id: 'store',
      title: 'Store notes',
      status: 'PENDING',
      depends_on: [],
      target_files: ['store.txt'],
      verification_commands: ['test -e store.txt'],
    },
    {
      id: 'ui:list',
      title: 'List notes',
      status: 'pending',
      depends_on: ['store'],
      target_files: ['list.txt'],
      expected_result: 'Newest first',
    },
  ],
};

const prd = {
  project: 'Notes',
  branchName: 'ralph/notes',
  userStories: [
    { id: 'US-001', title: 'Store notes', acceptanceCriteria: ['In a file'], priority: 1, passes: false, notes: '' },
    { id: 'US-002', title: 'List notes', description: 'Set "passes": false', priority: 2, passes: false },
  ],
};

const subtasks = [
  { id: 1, title: 'Write them', status: 'in-progress', dependencies: [] },
  { id: 2, title: 'Encrypt them', status: 'cancelled' },
  { id: 3, title: 'Read them', status: 'pending', dependencies: [1], details: null },
];
const tagged = {
  master: {
    tasks: [
      { id: 1, title: 'Store notes', status: 'pending', dependencies: [], subtasks },
      { id: 2, title: 'List notes', status: 'pending', dependencies: [1], subtasks: [] },
      { id: 3, title: 'Share notes', status: 'deferred', dependencies: [2] },
    ],
    metadata: { description: 'Tasks for master context' },
  },
};

/** A small plan in each dialect, with two open tasks and that dialect's traps. */
export const SAMPLES = {
  korylus: {
    path: 'docs/plans/1_doing/notes.md',
    text: '# メモ\n\n## 質問\n\n- [x] 案A\n- [ ] 案B\n\n## タスクリスト\n\n- [ ] **1-1**: 保存する\n- [ ] **1-2**: 並べる\n',
    items: ['1-1', '1-2'],
    tasks: ['1-1', '1-2'],
  },
  openspec: {
    path: 'openspec/changes/add-notes/tasks.md',
    text: '## 1. Storage\n\n- [ ] 1.1 Store notes\n  - [ ] 1.1.1 In a file\n- [ ] 1.2 Read them\n  back again\n\n## 2. Pages\n\n- [ ] 2.1 List notes\n',
    items: ['1.1', '1.2', '2.1'],
    tasks: ['1', '2'],
  },
  speckit: {
    path: 'specs/001-notes/tasks.md',
    text: `# Tasks: Notes

## Phase 1: Setup

- [X] T001 Make the folder
- [ ] T002 [P] Add src/store.js

## Phase 2: User Story 1

- [ ] T003 [US1] List notes (depends on T002)

## Notes

- [P] tasks touch different files
`,
    items: ['T001', 'T002', 'T003'],
    tasks: ['1', '2'],
  },
  kiro: {
    path: '.kiro/specs/notes/tasks.md',
    text: `# Implementation Plan

- [-] 1. Storage
- [ ] 1.1 Store notes
  - _Requirements: 1.2_
- [ ]* 1.2 Test the store

- [ ] 2. List notes
`,
    items: ['1.1', '1.2', '2'],
    tasks: ['1', '2'],
  },
  superpowers: {
    path: 'docs/superpowers/plans/2030-01-07-notes.md',
    text: `# Notes

> REQUIRED SUB-SKILL: Use superpowers:executing-plans.

### Task 1: Store notes

**Files:**
- Create: \`src/store.js:1-20\`

- [ ] **Step 1: Run the test to verify it fails**

Run: \`test -e 1.txt\`
Expected: FAIL

Run: \`false\`
Expected: FAIL with "no such thing"

- [ ] **Step 2: Write the store**

\`\`\`markdown
- [ ] quoted
### Task 9: Quoted
\`\`\`

Run: \`test -e 1.txt\`
Expected: PASS

- [ ] **Step 3: Commit**

### Task 2.5: List notes

- [ ] **Step 1: Write the list**
`,
    items: ['1', '2.5'],
    tasks: ['1', '2.5'],
  },
  ralphex: {
    path: 'docs/plans/20300107-notes.md',
    text: `# Notes

## Validation Commands

- \`test -e README.md\`

### Task 1: Store notes

- [ ] write the store

### Iteration 2a: List notes

- [ ] write the list
- [ ] move this plan to completed/
`,
    items: ['1', '2a'],
    tasks: ['1', '2a'],
  },
  checklist: {
    path: 'TODO.md',
    text: '# To do\n\n<!--\n- [ ] hidden\n-->\n\n1. [ ] Store notes\n2. [ ] List notes\n\n- [a link](https://example.com)\n',
    items: ['', ''],
    tasks: ['1', '2'],
  },
  steps: {
    path: '.claude/plans/quiet-humming-kettle.md',
    text: '# Notes\n\n## Context\n\n1. Notes get lost\n\n## Step 1: Store notes\n\nIn a file.\n\n## Step 2: List notes\n\n1. Sort them\n\n## Verification\n\n1. Run the tests\n',
    items: ['1', '2'],
    tasks: ['1', '2'],
  },
  ralph: {
    path: 'scripts/ralph/prd.json',
    text: `${JSON.stringify(prd, null, 2)}\n`,
    items: ['US-001', 'US-002'],
    tasks: ['US-001', 'US-002'],
  },
  taskmaster: {
    path: '.taskmaster/tasks/tasks.json',
    text: JSON.stringify(tagged, null, '\t'),
    items: ['1.1', '1.3', '2'],
    tasks: ['1', '2'],
  },
  ospec: {
    path: '.ospec/changes/active/notes/artifacts/agents/task-graph.json',
    text: `${JSON.stringify(graph, null, 2)}\n`,
    items: ['store', 'ui:list'],
    tasks: ['store', 'ui-list'],
  },
};
