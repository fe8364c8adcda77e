import { asOneSection, hasHeadings, headingUnits, TASK_HEADING } from '../items/heading-units.js';
import type { Dialect, Outline } from './dialect.js';

const RUN =
  /^[ \t]*(?:[-*+] )?\**Run\**:\**\s*(?:`([^`\n]+)`|```\w*\n([^`]+)```)[ \t]*\n\s*(?:[-*+] )?\**Expected\**:\**\s*(.*)$/gim;
const BARE_RUN = /^Run: [^`\n]+\n+Expected: (.*)$/gim;
const MUST_PASS =
  /^(?:all\b[^.]{0,30})?(?:\w+ )?(?:tests? )?(?:pass|succe|green|exits? (?:code )?0|no (?:errors|warnings)|clean)/i;

/** `### Task N:` headings with a Files block and bold steps. */
export const superpowers: Dialect = {
  name: 'superpowers',
  taskPer: 'item',
  recognises: (markdown, path): boolean =>
    hasHeadings(markdown, TASK_HEADING) &&
    (/(^|\/)superpowers\//.test(path) ||
      /^[ \t]*(?:[-*+] \[.\] )?\*\*Step \d|superpowers:[a-z]/m.test(markdown.source)),
  read(markdown, notes): Outline {
    const units = headingUnits(markdown, TASK_HEADING, notes);
    for (const unit of units) unit.verify = commandsThatMustPass(unit.text);
    for (const { line, text } of units.filter(({ done }) => !done)) {
      for (const { index, 1: outcome = '' } of text.matchAll(BARE_RUN)) {
        const place = line + text.slice(0, index).split('\n').length - 1;
        if (MUST_PASS.test(outcome))
          notes.warn(place, 'The gate does not run this line.', 'Put the command in backticks.');
      }
    }
    return { sections: asOneSection(units) };
  },
};

/** A command is often run twice, to fail and then to pass. What is expected of it last counts. */
function commandsThatMustPass(text: string): string[] {
  const expected = new Map(
    [...text.matchAll(RUN)].map(([, inline, block = '', outcome = '']) => [(inline ?? block).trim(), outcome]),
  );
  return [...expected].flatMap(([command, outcome]) =>
    MUST_PASS.test(outcome.replace(/[*`]/g, '')) &&
    !/\bfail/i.test(outcome.replace(/\b(0|no) fail/gi, '')) &&
    !/^git\b/.test(command)
      ? command
      : [],
  );
}
