import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, it } from 'vitest';
import { blocksIn } from '../../src/plan/commonmark/blocks.js';
import { readMarkdown } from '../../src/plan/markdown.js';
import { parseInPieces } from '../../src/plan/markdown-pieces.js';
import { SAMPLES } from './samples.js';

/** What pilot reads of a node. Within a paragraph or heading, it needs the place of HTML alone. */
function shapeOf(node: Nodes, isInline = false) {
  const { type, value, alt, depth, ordered, position, children = [] } = node as Nodes & Record<string, never>;
  const below = children.map((child) => shapeOf(child, isInline || type === 'paragraph' || type === 'heading'));
  return { type, value, alt, depth, ordered, position: !isInline || type === 'html' ? position : null, below };
}

const expectSameTree = (text: string) =>
  expect(parseInPieces(text).children.map((node) => shapeOf(node))).toEqual(
    fromMarkdown(text).children.map((node) => shapeOf(node)),
  );

it.each([
  ...Object.values(SAMPLES).flatMap(({ path, text }) => (path.endsWith('.md') ? text : [])),
  '# A <!-- b --> *c* ##\n\nD\ne <b>f</b>\n===\n\n***\n',
  '> - a `<!-- b -->` <!-- b -->\n>   c <!-- d\n>   e --> f  \nlazy &lt;g&gt; \\* ![h *i*](j) <http://k>\n',
  '- a `b\n  c` `` ` ``\n\n\n-\n\n1) d\n\n   ```sh e\n   f\n   ```\n',
  'a\n\n    ```\n\tb\n\n  <div>\n  c\n\n<!--\n\n- [ ] d\n-->\n',
  '- a\n\n```\nnever closed\n\n',
  '- a\n\n<!-- never closed\n',
])("reads as mdast's own parser does: %#", (text) => {
  expect(blocksIn(text, 0, 0)).not.toBeNull();
  expectSameTree(text);
});

it.each([
  '## [A][b]\n\n[b]: c\n',
  '- [ ] a\n<img src="b">\n- [ ] c\n',
  '- [ ] a\n  ```\n- [ ] b\n',
  '- [ ] a\n  <!--\n\n- [ ] b\n',
  '    a\n2. [ ] b\n',
  '- [ ] a\n  - *\n',
  '**Step 1: a**\u3000\n',
])('leaves to that parser what the faster one would read in another way: %j', (text) => {
  expect(blocksIn(text, 0, 0)).toBeNull();
  expectSameTree(text);
});

it('keeps from the faster parser the runs on which it is slow', () => {
  expect([`# a${' '.repeat(500)}b`, `${'`'.repeat(500)}a\``].map((text) => blocksIn(text, 0, 0))).toEqual([null, null]);
});

it('places what lies in a later piece', () => {
  expectSameTree(`## A <!-- b -->\n\n${'c '.repeat(300)}\nd <!-- e -->\n\n`.repeat(40));
});

it('hides front matter at every reading', () => {
  const types = () => readMarkdown('---\nname: a\n---\n# B\n').tree.children.map(({ type }) => type);
  expect([types(), types()]).toEqual([['heading'], ['heading']]);
});
