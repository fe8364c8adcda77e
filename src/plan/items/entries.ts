import type { ListItem, Nodes, Paragraph } from 'mdast';
import { ANY_BOX } from '../box.js';
import { type Field, readField } from '../fields/labels.js';
import { findNodes, type Markdown, spanOf, withoutComments } from '../markdown.js';

/** A line of text that a reviewer may check, or a field. */
type Entry = Field | { name: 'text'; value: string; line: number };

const LEADING_BOX = new RegExp(String.raw`^${ANY_BOX.source}\*?\s+`);

/** What a list item says, in order: its own text first, then its fields and the bullets below it at any depth. */
export function entriesOf(markdown: Markdown, item: ListItem): Entry[] {
  const entries: Entry[] = [];
  for (const block of item.children) {
    const previous = entries.at(-1);
    if (previous && previous.name !== 'text' && previous.value === '' && ['list', 'code'].includes(block.type)) {
      entries.splice(-1, 1, ...valuesBelow(markdown, block, previous));
    } else if (block.type === 'list') {
      for (const bullet of block.children) for (const entry of entriesOf(markdown, bullet)) entries.push(entry);
    } else if (block.type === 'paragraph') {
      for (const entry of paragraphEntries(markdown, block))
        if (block === item.children[0] || entry.name !== 'text') entries.push(entry);
    }
  }
  return entries;
}

/** A field may start on any line of a paragraph. Other lines continue what came before them. */
export function paragraphEntries(markdown: Markdown, paragraph: Paragraph): Entry[] {
  const entries: Entry[] = [];
  let line = spanOf(paragraph).first;
  for (const written of withoutComments(markdown, [paragraph]).split('\n')) {
    const text = written.trim();
    const field = readField(text, line);
    const previous = entries.at(-1);
    if (field || !previous) entries.push(field ?? { name: 'text', value: text.replace(LEADING_BOX, ''), line });
    else previous.value = `${previous.value} ${text}`.trim();
    line++;
  }
  return entries;
}

/** A label with nothing after its colon takes its values from the bullets or the code block below it. */
function valuesBelow(markdown: Markdown, block: Nodes, label: Field): Field[] {
  const values = findNodes([block], ({ type }) => type === 'code' || type === 'paragraph').flatMap((node) => {
    if (node.type === 'code') return `\`\`\` ${node.value} \`\`\``;
    return withoutComments(markdown, [node]).trim();
  });
  if (label.name === 'expectedLines') return [{ ...label, value: values.join(', ') }];
  return values.map((value) => ({ ...label, value }));
}
