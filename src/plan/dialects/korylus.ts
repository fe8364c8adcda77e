import type { PlanTask } from '../../core/format/tasks.js';
import { ANY_BOX } from '../box.js';
import type { Field } from '../fields/labels.js';
import { isProseCheck, readTaskFields } from '../fields/task-fields.js';
import { entriesOf } from '../items/entries.js';
import { isForPerson, personFields, statusIn } from '../items/status.js';
import { pathsIn } from '../items/units.js';
import { checkCount } from '../limits.js';
import { type Markdown, sectionText, textBetween } from '../markdown.js';
import type { Reading } from '../plan.js';
import type { Notes } from '../problems/notes.js';
import { type Dependent, resolveDependencies } from '../tasks/dependencies.js';
import {
  findTaskItems,
  ID_LABEL,
  type Item,
  JAPANESE_TASKS_HEADING,
  outermostItems,
  taskSections,
} from './korylus-items.js';
import { TASK_LINE, warnOfNearMisses, warnOfUnreadInKorylus } from './korylus-near-misses.js';

interface Draft extends Dependent {
  task: Omit<PlanTask, 'dependsOn'>;
}

const DESIGN_HEADINGS = ['design', '設計'];
const CONSTRAINTS_HEADINGS = ['constraints', 'agreed design constraints', '合意済みの設計制約'];
const LEADING_BOX = new RegExp(`^${ANY_BOX.source}\\s*`);
const PLATFORM_AND_TITLE = /^[[［]([^\]］]+)[\]］](?!\()\s*(\S.*)$/;

/** pilot's own format: checkboxes with bold ids under a `## Tasks` heading. */
export function readKorylus(markdown: Markdown, notes: Notes): Reading {
  const sections = taskSections(markdown);
  const items = findTaskItems(markdown);
  warnOfNearMisses(markdown, items, notes);
  if (items.length === 0) {
    const fix = `Under a "## Tasks" heading, write each as ${TASK_LINE}.`;
    notes.error(sections[0]?.first ?? 1, 'This plan has no tasks.', fix);
  }
  const drafts = items.map((item) => readTask(markdown, item, notes));
  checkCount(items.length, 'items', notes.file);
  if (items.length > 0) warnOfUnreadInKorylus(markdown, items, notes);
  const dependencies = resolveDependencies(drafts, notes);
  return {
    items: drafts.map(({ task: { id, title, line, done } }) => ({ key: id, id, title, line, done })),
    boxes: new Map(
      drafts.map(({ task }) => [task.id, [{ line: task.line, text: `${task.id} ${task.title}`, done: task.done }]]),
    ),
    parents: [],
    leftOut: [],
    language: sections[0]?.name === JAPANESE_TASKS_HEADING ? 'ja' : 'en',
    tasks: drafts.map(({ task, dependsFields }, index) => {
      const dependsOn = dependencies[index] ?? [];
      const isStated = dependsOn.length > 0 && dependsFields.some(({ value }) => value !== '');
      return Object.assign(task, isStated ? { dependsOn, needs: dependsOn } : { dependsOn });
    }),
    design: sectionText(markdown, (name) => DESIGN_HEADINGS.includes(name)),
    constraints: sectionText(markdown, (name) => CONSTRAINTS_HEADINGS.includes(name)),
  };
}

function readTask(markdown: Markdown, item: Item, notes: Notes): Draft {
  const { id, done, first: line } = item;
  const [heading, ...entries] = entriesOf(markdown, item.node);
  const { platform, title } = readHeading(heading?.value ?? '');
  if (title === '') notes.warn(line, `Task ${id} has no title.`, 'Say after the colon what is to be done.');
  if (!done && !['open', 'unclear', null].includes(statusIn(title)))
    notes.warn(line, `Task ${id} is read as open, though its words may say otherwise.`, 'Tick or remove it if so.');
  const tags = personFields(`${platform && `[${platform}] `}${title}`, line, done ? undefined : notes);
  const steps = outermostItems(markdown, item.node.children).filter((step) => /\d/.test(step.id));
  const fields = entries.filter((entry) => entry.name !== 'text').filter((field) => appliesToTask(field, steps));
  const bullets = entries.filter((entry) => entry.name === 'text' || isProseCheck(entry)).map(({ value }) => value);
  const { protectedAreas, expectedLines, forPerson, verify } = readTaskFields(tags.concat(fields), notes);
  return {
    id,
    done,
    stepIds: steps.map((step) => step.id),
    dependsFields: fields.filter((field) => field.name === 'dependsOn'),
    task: {
      id,
      title: title || id,
      platform: isForPerson(`[${platform}]`) ? '' : platform,
      line,
      done,
      text: textBetween(markdown, line, item.last),
      criteria: [title || id, ...bullets.filter((bullet) => bullet !== '')],
      files: pathsIn([title, ...bullets].join('\n')),
      items: [id],
      cites: [],
      protectedAreas,
      expectedLines,
      forPerson,
      verify,
    },
  };
}

function readHeading(text: string): { platform: string; title: string } {
  const afterId = text.replace(LEADING_BOX, '').replace(ID_LABEL, '');
  const [, platform = '', title = afterId] = PLATFORM_AND_TITLE.exec(afterId) ?? [];
  return { platform: platform.normalize('NFKC').trim(), title };
}

/** A nested step's estimate, order and assignee are its own. What it declares and verifies holds for the task. */
function appliesToTask({ name, line }: Field, steps: readonly Item[]): boolean {
  return name === 'protected' || name === 'verify' || !steps.some((step) => step.first <= line && line <= step.last);
}
