import type { List } from 'mdast';
import { toString as textOf } from 'mdast-util-to-string';
import type { PlanTask } from '../core/format/tasks.js';
import { oneLine } from '../support/text.js';
import type { PlanDocument } from './documents.js';
import { headingText, readMarkdown, splitAtHeadings } from './markdown.js';

interface Requirement {
  /** The names by which a task may cite it. */
  names: string[];
  text: string;
}

const LENGTH = 700;
const CITED_PER_TASK = 25;

/** The requirements and scenarios of OpenSpec deltas, Spec Kit specs and Kiro requirements. */
export function requirementsIn(documents: readonly PlanDocument[]): Requirement[] {
  return documents.filter(({ path }) => /(^|\/)(spec|requirements)\.md$/.test(path)).flatMap(read);
}

/** A task answers for what it cites. The last one answers for what nobody cites, since all must hold by then. */
export function withRequirements(tasks: readonly PlanTask[], requirements: readonly Requirement[]): PlanTask[] {
  const cited = new Set(tasks.flatMap(({ cites }) => cites));
  const last = tasks.findLast(({ id, forPerson }) => !forPerson && !/^fb\d/.test(id));
  return tasks.map((task) => {
    const own = requirements.filter(({ names }) => names.some((name) => task.cites.includes(name)));
    const rest = task === last ? requirements.filter(({ names }) => !names.some((name) => cited.has(name))) : [];
    const added = [
      ...own.map(({ text }) => `So far as this task bears on it: ${text}`),
      ...rest.map(({ text }) => text),
    ];
    return added.length === 0 ? task : { ...task, criteria: [...task.criteria, ...added.slice(0, CITED_PER_TASK)] };
  });
}

function read({ text, path }: PlanDocument): Requirement[] {
  const textsOf = ({ children }: List): string[] => children.map((item) => textOf(item));
  const place = { delta: '', number: '' };
  const found = splitAtHeadings(readMarkdown(text, path), 6).flatMap(({ heading: written, nodes }): Requirement[] => {
    const heading = headingText(written);
    const lists = nodes.filter((node) => node.type === 'list');
    const items = lists.flatMap(textsOf);
    const numbered = lists.filter(({ ordered }) => ordered).flatMap(textsOf);
    place.delta = /^(ADDED|MODIFIED|REMOVED|RENAMED) Requirements/.exec(heading)?.[1] ?? place.delta;
    const requirement = /^Requirement: (.+)/.exec(heading)?.[1];
    if (requirement !== undefined) {
      const statement = place.delta === 'REMOVED' ? 'the system no longer does this.' : textOf(nodes[0]);
      return [{ names: [], text: `Requirement "${requirement}": ${statement}` }];
    }
    if (heading.startsWith('Scenario:')) {
      return place.delta === 'REMOVED'
        ? []
        : [{ names: [], text: `${heading}: ${items.join('; ') || nodes.map((node) => textOf(node)).join(' ')}` }];
    }
    const story = /^User Story (\d+)/i.exec(heading)?.[1];
    if (story !== undefined)
      return numbered.map((each) => ({ names: [`US${story}`], text: `User story ${story}: ${each}` }));
    const number = /^(?:Requirement|要件)\s*(\d+)/i.exec(heading)?.[1];
    if (number === undefined && !/^(?:acceptance criteria|受け?入れ?(?:基準|条件))/i.test(heading)) {
      place.number = '';
      return items.filter((each) => /^FR-\d+/.test(each)).map((each) => ({ names: [], text: each }));
    }
    place.number = number ?? place.number;
    return numbered.map((each, index) => {
      const name = `${place.number}.${index + 1}`;
      return { names: [name, place.number], text: `Requirement ${name}: ${each}` };
    });
  });
  return found.map(({ names, text: words }) => ({ names, text: oneLine(words, LENGTH) }));
}
