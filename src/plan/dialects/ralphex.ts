import { asOneSection, hasHeadings, headingUnits, TASK_HEADING } from '../items/heading-units.js';
import { findNodes, headingText, type Markdown, sectionsOf, spanOf } from '../markdown.js';
import type { Notes } from '../problems/notes.js';
import type { Dialect, Outline } from './dialect.js';

/** `### Task N:` headings with plain boxes, and commands for the whole plan. */
export const ralphex: Dialect = {
  name: 'ralphex',
  taskPer: 'item',
  recognises: (markdown): boolean => hasHeadings(markdown, TASK_HEADING),
  read: (markdown, notes): Outline => ({
    sections: asOneSection(headingUnits(markdown, TASK_HEADING, notes)),
    verify: validationCommands(markdown, notes),
  }),
};

function validationCommands(markdown: Markdown, notes: Notes): string[] {
  const nodes = sectionsOf(markdown)
    .filter(({ name }) => name === 'validation commands')
    .flatMap(({ nodes }) => {
      // The tasks often follow with no `##` heading of their own.
      const firstTask = nodes.findIndex((node) => node.type === 'heading' && TASK_HEADING.test(headingText(node)));
      return firstTask < 0 ? nodes : nodes.slice(0, firstTask);
    });
  return findNodes(nodes, ({ type }) => type === 'code' || type === 'listItem').flatMap((node) => {
    if (node.type === 'code') {
      const lines = node.value
        .replace(/\\\n/g, ' ')
        .split('\n')
        .map((line) => line.replace(/^\s*\$ /, '').trim());
      const commands = lines.filter((line) => line !== '' && !line.startsWith('#'));
      // Lines that share a folder or a variable must share a shell.
      return commands.some((line) => /^(cd|export|for|if)\b/.test(line)) ? `set -e\n${commands.join('\n')}` : commands;
    }
    const [paragraph] = node.type === 'listItem' ? node.children : [];
    const spans =
      paragraph?.type === 'paragraph' ? paragraph.children.filter((each) => each.type === 'inlineCode') : [];
    if (paragraph !== undefined && spans.length === 0)
      notes.warn(spanOf(node).first, 'The gate does not run this line.', 'Put the command in backticks.');
    return spans[0]?.value ?? [];
  });
}
