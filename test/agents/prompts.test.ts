import { expect, it } from 'vitest';
import { renderPrompt } from '../../src/agents/prompts.js';

const VIEW = {
  task: { id: '1-1', title: 'Sell', text: 'It takes {{cards}}.' },
  instructions: { files: [{ path: 'AGENTS.md', text: 'Use tabs.' }] },
  services: [{ name: 'db', image: 'postgres:17', port: 5432 }],
  note: 'Blue, please.',
  promptCopy: '/prompt.md',
};

const TASK_STEPS = ['implement', 'rework', 'fix', 'amend', 'review', 'replan'] as const;
const AREA = { name: 'till', label: 'The till', extent: 'till/**' };
const count = (text: string, part: string) => text.split(part).length - 1;

/** Every value that can differ between two tasks of one run. */
const BUSY_TASK = {
  task: { id: '2-7', title: 'Refund', text: 'It pays back.' },
  start: 'c0ffee',
  commands: [{ command: 'make refunds', isRed: true }],
  areas: [{ ...AREA, declared: true, note: 'to open it' }],
  declaredAreas: [{ ...AREA, note: 'to open it' }],
  criteria: [{ number: 1, text: 'It is quick', opening: 'It is quick' }],
  earlier: [{ id: '2-6', title: 'Charge', summary: 'It charges.', decisions: ['In cents.'] }],
  later: [{ id: '2-8', title: 'Close' }],
  dropped: [{ id: '2-5', title: 'Tip' }],
  joined: '2-9',
  ...Object.fromEntries(
    ['left', 'byHand', 'earlierNotes', 'amended', 'amendments', 'decisions'].map((name) => [name, [`Some ${name}`]]),
  ),
  ...Object.fromEntries(
    ['hasCommit', 'isRedone', 'isReplayed', 'canSplit', 'failsGate', 'isOwnReview', 'interrupted'].map((name) => [
      name,
      true,
    ]),
  ),
  note: 'Red, please.',
};

it.each(TASK_STEPS)('gives %s the project in the system prompt and the task in the prompt, each once', (step) => {
  const { prompt, systemPrompt } = renderPrompt(step, {}, VIEW);
  const places = (text: string) => [count(systemPrompt, text), count(prompt, text)];
  for (const text of ['Use tabs.', 'The network is closed', '`db` (postgres:17)', '## Your result', '`/prompt.md`'])
    expect(places(text), text).toEqual([1, 0]);
  for (const text of ['It takes {{cards}}.', 'Blue, please.']) expect(places(text), text).toEqual([0, 1]);
});

it.each(TASK_STEPS)('keeps the system prompt of %s the same from task to task', (step) => {
  const first = renderPrompt(step, {}, { ...VIEW, areas: [AREA] });
  expect(renderPrompt(step, {}, { ...VIEW, ...BUSY_TASK }).systemPrompt).toBe(first.systemPrompt);
});

it('gives all steps that change files one system prompt, since they share a conversation', () => {
  const steps = ['implement', 'rework', 'fix', 'amend'] as const;
  expect(new Set(steps.map((step) => renderPrompt(step, {}, VIEW).systemPrompt)).size).toBe(1);
});

it("keeps all in the parts `task` and `rules` for a person's own prompt", () => {
  const { prompt } = renderPrompt('fix', { fix: '{{> task}}\n{{> rules}}' }, { ...VIEW, ...BUSY_TASK }, () => '');
  for (const text of ['It pays back.', 'Use tabs.', 'In cents.', 'make refunds', 'c0ffee', 'to open it', 'is closed'])
    expect(count(prompt, text), text).toBe(1);
});

const WORDS = '    indented <b> & *starred*\n\n\n\n# {{task.id}} $& \\n\r\n\t- `a`  \n\n';
const ANSWERED = [{ title: 'Too terse', choices: ['Say more'], reply: WORDS }];

it.each([
  ['implement', { note: WORDS }],
  ['resume', { note: WORDS }],
  ['review', { earlierNotes: [WORDS] }],
  ['amend', { amendments: [WORDS] }],
  ['review', { amended: [WORDS] }],
  ['fix', { fixes: ANSWERED }],
  ['implement', { tries: [{}], fixes: ANSWERED }],
  ['review', { earlierFindings: ANSWERED }],
  ['feedback', { comment: WORDS }],
  ['feedback', { complaints: [{ comment: WORDS }] }],
] as const)("gives %s a person's words as they were typed, from a line's start (%#)", (step, values) => {
  expect(renderPrompt(step, {}, { ...VIEW, ...values }).prompt).toContain(`\n${WORDS}\n`);
});

it("leaves a person's words alone at the edge of a section, and in an indented part", () => {
  const fix = '{{#standing}}{{note}}{{/standing}}\n  {{> news}}';
  const { prompt, systemPrompt } = renderPrompt('fix', { fix }, { note: WORDS });
  expect(systemPrompt).toBe(WORDS);
  expect(prompt).toContain(WORDS);
});

it('lets the words decide only where an option was chosen too', () => {
  const fix = (choices: string[]) => renderPrompt('fix', {}, { fixes: [{ choices, reply: 'Green' }] }).prompt;
  expect([fix(['Blue']), fix([])].map((prompt) => prompt.includes('their words decide'))).toEqual([true, false]);
});

it("sends a person's own prompt as one message, unless it has a standing section", () => {
  const own = (template: string) => renderPrompt('fix', { fix: template }, VIEW);
  expect(own('Mend {{task.id}}.')).toEqual({ prompt: 'Mend 1-1.', systemPrompt: '' });
  expect(own('Mend.{{#standing}}{{task.title}}{{/standing}}')).toEqual({ prompt: 'Mend.', systemPrompt: 'Sell' });
});
