import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { describe, expect, it } from 'vitest';
import { breakLines } from '../../src/lint/break-lines.js';
import { checkMarkdown } from '../../src/lint/markdown.js';

const write = (text: string) => breakLines(text, checkMarkdown(text)).text;

/** The page's structure and its words. A soft break between sentences shows nothing. */
const rendered = (text: string) =>
  JSON.stringify(fromMarkdown(text), (key, value) => {
    if (key === 'position') return undefined;
    return key === 'value' ? value.replace(/。\s+/g, '。') : value;
  });

describe('breaking lines', () => {
  it.each([
    ['after each sentence', '一。二。三。\n', '一。\n二。\n三。\n'],
    [
      'in each line’s own style',
      '一。二。\r\n三。四。\n五。六。\r\n七。八',
      '一。\r\n二。\r\n三。\n四。\n五。\r\n六。\r\n七。\r\n八',
    ],
    ['without indenting', '- a\n  一。二。\n', '- a\n  一。\n二。\n'],
    ['inside emphasis', '**一。二。**三', '**一。\n二。**三'],
    ['in an HTML block', '<p>一。二</p>', '<p>一。\n二</p>'],
    ['only where no list would start', '一。二。- 三。四', '一。\n二。- 三。\n四'],
  ])('breaks %s', (_, before, after) => {
    expect(write(before)).toBe(after);
  });

  it.each([
    ['a heading', '一。# 二'],
    ['a numbered list', '一。1. 二'],
    ['a quote', '一。> 二'],
    ['an underline', '一。==='],
    ['an HTML block', '一。<div>二</div>'],
    ['an attribute', 'a <b title="一。二">三</b>'],
    ['an autolink', '<https://example.com/一。二>'],
    ['preformatted text', '<pre>\n一。二\n</pre>'],
    ['a table without outer bars', 'a | b\n--- | ---\n一。二 | 三'],
  ])('leaves a line alone that would make or spoil %s', (_, text) => {
    expect(checkMarkdown(text).breaks).not.toEqual([]);
    expect(write(text)).toBe(text);
  });

  it('adds only line ends, changes nothing that is shown, and has nothing to do a second time', () => {
    const pieces = [
      '文。',
      '文。',
      '文。',
      '語',
      ' ',
      '\n',
      '\n\n',
      '  ',
      '- ',
      '1. ',
      '# ',
      '> ',
      '**',
      '*',
      '`',
      '```',
    ];
    const rarer = ['「', '」', '[a](b)', '<b>', '<!--', '-->', '---', '|', '\\'];
    const texts = fc.array(fc.constantFrom(...pieces, ...rarer), { maxLength: 24, size: 'max' });
    fc.assert(
      fc.property(texts, (parts) => {
        const before = parts.join('');
        const after = write(before);
        expect(after.replaceAll('\n', '')).toBe(before.replaceAll('\n', ''));
        expect(rendered(after)).toBe(rendered(before));
        expect(write(after)).toBe(after);
      }),
      { numRuns: 1000, seed: 1 },
    );
  });
});
