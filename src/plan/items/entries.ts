import type { ListItem, Nodes, Paragraph } from 'mdast';
import { ANY_BOX } from '../box.js';
import { type Field, readField } from '../fields/labels.js';
import { blocksOf, type Markdown, spanOf, withoutComments } from '../markdown.js';

/** A line of text that a reviewer may check, or a field. */
type Entry = Field | { name: 'text'; value: string; line: number };

const LEADING_BOX = new RegExp(String.raw`^${ANY_BOX.source}\*?\s+`);

/** What a list item says, in order: its own text first, then its fields and the bullets below it at any depth. */
export function entriesOf(markdown: Markdown, item: ListItem): Entry[] {
  const entries: Entry[] = [];
  for (const [index, block] of item.children.entries()) {
    const previous = entries.at(-1);
    if (previous && previous.name !== 'text' && previous.value === '' && ['list', 'code'].includes(block.type)) {
      entries.splice(-1, 1, ...valuesBelow(markdown, block, previous));
    } else if (block.type === 'list') {
      for (const bullet of block.children) entries.push(...entriesOf(markdown, bullet));
    } else if (block.type === 'paragraph') {
      entries.push(...paragraphEntries(markdown, block).filter((entry) => index === 0 || entry.name !== 'text'));
    }
  }
  return entries;
}

/** A field may start on any line of a paragraph. Other lines continue what came before them. */
export function paragraphEntries(markdown: Markdown, paragraph: Paragraph): Entry[] {
  const entries: Entry[] = [];
  for (const [index, written] of withoutComments(markdown, [paragraph]).split('\n').entries()) {
    const line = spanOf(paragraph).first + index;
    const text = written.trim();
    const field = readField(text, line);
    const previous = entries.at(-1);
    if (field || !previous) entries.push(field ?? { name: 'text', value: text.replace(LEADING_BOX, ''), line });
    else previous.value = `${previous.value} ${text}`.trim();
  }
  return entries;
}

/** A label with nothing after its colon takes its values from the bullets or the code block below it. */
function valuesBelow(markdown: Markdown, block: Nodes, label: Field): Field[] {
  const values = blocksOf(block).flatMap((node) => {
    if (node.type === 'code') return `\`\`\` ${node.value} \`\`\``;
    return node.type === 'paragraph' ? withoutComments(markdown, [node]).trim() : [];
  });
  if (label.name === 'expectedLines') return [{ ...label, value: values.join(', ') }];
  return values.map((value) => ({ ...label, value }));
}
