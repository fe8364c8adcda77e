import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, it } from 'vitest';
import { readWrittenReview } from '../../src/flow/review-document.js';
import { parseInPieces } from '../../src/plan/markdown-pieces.js';
import { parsePlan } from '../../src/plan/parse.js';
import { requirementsIn } from '../../src/plan/requirements.js';
import { readReviewTicks } from '../../src/store/reviews/document.js';

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');

it.each([
  ['quotes', '> '.repeat(20_000), 'nested too deeply'],
  ['bullets on one line', `${'- 1. '.repeat(17)}a`, 'nested too deeply'],
  ['indented lists', lines(500, (index) => `${'  '.repeat(index)}- a`), 'nested too deeply'],
  ['brackets', `${'![\n'.repeat(33)}a${'](b)'.repeat(33)}`, 'nested too deeply'],
  ['emphasis', '*a '.repeat(9000), 'too long for the marks'],
  [
    'emphasis behind false bullets',
    `a\n${'        - *a *a *a *a\n'.repeat(4000)}`.replaceAll('- ', '2. '),
    'too long for the marks',
  ],
  ['many crowded paragraphs', `${'[a]('.repeat(1000)}\n\n`.repeat(100), 'too long for the marks'],
  ['a long line', 'a'.repeat(50_001), 'over 50,000 characters'],
  ['lines', '\n'.repeat(300_001), 'over 300,000 lines'],
  ['one long block', `- a\n${'  - [ ] b\n'.repeat(5000)}`, 'over 5,000 lines'],
  ['bullets', '- a\n'.repeat(100_001), 'over 100,000 bullets'],
  ['items', '- [ ] a\n'.repeat(20_001), 'over 20,000 items'],
  ['steps', '## Step 1: a\n'.repeat(20_001), 'over 20,000 items'],
  ['marks', `${'`a` '.repeat(20)}\n\n`.repeat(8000), 'over 300,000 inline marks'],
  ['JSON depth', `{"a":${'['.repeat(100_000)}`, 'nested too deeply'],
  ['JSON depth behind stray brackets', `{"a":${'[}'.repeat(100)}`, 'nested too deeply'],
  ['JSON values', `{"a":[${'1,'.repeat(200_000)}1]}`, 'over 200,000'],
  [
    'dependencies',
    lines(1100, (index) => `- [ ] A-${index + 1} a\n  - Depends on: A-1..A-1100`),
    'over 500,000 dependencies',
  ],
])('refuses too much of %s', (_, text, message) => {
  expect(() => parsePlan(text, 'plan.md')).toThrow(message);
});

it('names the file and line, also of a neighbouring document or a review', () => {
  const text = `a\n\n${'>'.repeat(33)}`;
  expect(() => requirementsIn([{ path: 'spec.md', text }])).toThrow('spec.md:3: Quotes');
  expect(() => readWrittenReview(text, 'review.md')).toThrow('review.md:3: Quotes');
  expect(() => readReviewTicks(text, 'review.md')).toThrow('review.md:3: Quotes');
});

it.each([
  `${'>'.repeat(32)} a\n\n${'['.repeat(32)}${']'.repeat(32)}`,
  `${'- '.repeat(40)}\n\n${'*'.repeat(80)}`,
  `\`\`\`\n${'echo "\\033[0m"\n'.repeat(200)}\`\`\``,
  lines(200, () => '| `a_b` | **c** | [d](e) |'),
])('reads what is within the limits: %#', (text) => {
  expect(parsePlan(`- [ ] a\n\n${text}`, 'plan.md').items).toHaveLength(1);
});

it('reads a task with a megabyte of prose whole, and the task after it', () => {
  const prose = '  The note must be kind, short and true, and must say what the shop sells.\n'.repeat(14_000);
  const { tasks } = parsePlan(`## Tasks\n\n- [ ] **1-1**: a\n\n${prose}- [ ] **1-2**: b\n`, 'plan.md');
  expect([tasks.map(({ id }) => id), tasks[0].text.match(/shop sells/g).length]).toEqual([['1-1', '1-2'], 14_000]);
});

it('passes over brackets in the strings of JSON', () => {
  const text = JSON.stringify({ userStories: [{ title: `"${'['.repeat(99)}`, passes: false }] });
  expect(parsePlan(text, 'prd.json').items).toHaveLength(1);
});

it.each([
  ['<!--', '-->'],
  ['  ~~~~', '~~~~'],
  ['<pre>', '</pre>'],
])('reads a long %s block in pieces as it would whole', (opening, closing) => {
  const text = `a\n\n${opening}\n${`1. ${'b'.repeat(200)}\n\nc\n`.repeat(90)}${closing}\n\n`.repeat(3);
  expect(parseInPieces(text).children).toEqual(fromMarkdown(text).children);
});
