import { z } from 'zod';
import { asOneSection } from '../items/heading-units.js';
import { statusWord } from '../items/status.js';
import type { Unit } from '../items/units.js';
import { Notes } from '../problems/notes.js';
import { tasksOf } from '../tasks/assemble.js';
import { batchesOf } from '../tasks/grouping.js';
import { idSchema, type JsonDialect, type JsonReading, linesSchema, memberOf } from './dialect.js';
import type { JsonDocument, Path } from './document.js';
import { FEEDBACK_ID, feedbackEntries, meantAmong, unitOfEntry } from './units.js';

const STORY_LISTS = ['userStories', 'user_stories', 'stories'];
const FIX = "Each of Ralph's user stories has an id, a title and passes.";

const storySchema = z
  .object({
    id: idSchema.default(''),
    title: z.string().default(''),
    description: linesSchema,
    acceptanceCriteria: linesSchema,
    acceptance_criteria: linesSchema,
    steps: linesSchema,
    notes: linesSchema,
    priority: z.unknown().optional(),
    passes: z.unknown().optional(),
    status: z.string().optional().catch(undefined),
    dependsOn: z.array(idSchema).catch([]),
    dependencies: z.array(idSchema).catch([]),
  })
  .refine(({ title, description }) => title !== '' || description.length > 0, 'This story has no title');

interface Story extends Unit {
  priority: number;
  /** Where its tick goes, and the values there for open and for done. */
  tick: [Path, unknown, unknown];
}

/** Ralph's `prd.json`: user stories that are done one at a time, the lowest `priority` first. */
export const ralph: JsonDialect = {
  name: 'ralph',
  recognises: (value): boolean => listIn(value) !== undefined,
  read(json, grouping, notes): JsonReading {
    const stories = storiesIn(json, notes);
    const ordered = inOrder(stories);
    const own = ordered.filter(({ id }) => !FEEDBACK_ID.test(id));
    const feedback = ordered.filter(({ id }) => FEEDBACK_ID.test(id));
    const batches = [
      ...batchesOf(asOneSection(own), grouping, 'item'),
      ...batchesOf(asOneSection(feedback), { ...grouping, group: 'item' }, 'item'),
    ];
    const textAt = (key: string): string => linesSchema.parse(memberOf(json.value, key)).join('\n');
    const { items, tasks, leftOut, language } = tasksOf({ sections: batches, units: stories }, batches, notes);
    return {
      items,
      tasks,
      leftOut,
      language,
      title: textAt('project'),
      design: textAt('description'),
      constraints: '',
    };
  },
  withTicks: (json, isMeant, ticked): string =>
    json.withValues(
      meantAmong(storiesIn(json, new Notes('')), isMeant)
        .filter(({ done }) => done !== ticked)
        .map(({ tick: [path, open, done] }) => [path, ticked ? done : open]),
    ),
  withoutTicks: (json): string =>
    json.withValues(storiesIn(json, new Notes('')).flatMap(({ leftOut, tick }) => (leftOut ? [] : [[tick[0], null]]))),
  withPhase(json, phase): string | null {
    const stories = storiesIn(json, new Notes(''));
    if (stories.some(({ id }) => id === `fb${phase.round}-1`)) return null;
    const last = stories.reduce((most, { priority }) => Math.max(most, priority || 0), 0);
    const added = feedbackEntries(phase).map(({ details, ...entry }, index) => ({
      ...entry,
      acceptanceCriteria: details,
      priority: last + index + 1,
      passes: false,
      notes: '',
    }));
    return json.withAppended(listIn(json.value) ?? [], added);
  },
};

/** Loops of the same family keep the list under other names, or as the whole file. `passes` gives them away. */
function listIn(value: unknown): Path | undefined {
  const hasPasses = (list: unknown): boolean => Array.isArray(list) && memberOf(list[0], 'passes') !== undefined;
  if (hasPasses(value)) return [];
  const key =
    STORY_LISTS.find((each) => Array.isArray(memberOf(value, each))) ??
    ['tasks', 'features', 'items'].find((each) => hasPasses(memberOf(value, each)));
  return key === undefined ? undefined : [key];
}

function storiesIn(json: JsonDocument, notes: Notes): Story[] {
  const list = listIn(json.value) ?? [];
  return json.read(list, z.array(storySchema).min(1), FIX).map((story, index) => {
    const { id, description, passes, status } = story;
    const line = json.lineOf([...list, index]);
    const byStatus = passes === undefined && status !== undefined;
    const said = statusWord(status ?? '');
    const done = byStatus ? said === 'done' : passes === true;
    if (byStatus ? said === null : typeof passes !== 'boolean')
      notes.warn(line, 'This story does not say whether it passes, so it is open.', 'Set passes to true or false.');
    else if (!done && said === 'done')
      notes.warn(line, `This story has the status ${status} but does not pass, so it is open.`, 'Make the two agree.');
    const criteria = [...story.acceptanceCriteria, ...story.acceptance_criteria, ...story.steps];
    const entry = {
      id,
      title: story.title || description.join(' '),
      line,
      done,
      leftOut: !done && (said === 'cancelled' || said === 'deferred') ? said : undefined,
      criteria,
      after: [...story.dependsOn, ...story.dependencies],
      paragraphs: [...description, criteria.map((each) => `- ${each}`).join('\n'), ...story.notes],
    };
    return {
      priority: typeof story.priority === 'number' ? story.priority : Number.NaN,
      tick: byStatus ? [[...list, index, 'status'], 'pending', 'done'] : [[...list, index, 'passes'], false, true],
      ...unitOfEntry(entry, notes),
    };
  });
}

/** By priority, with those that have none last, and each after the stories that it names. */
function inOrder(stories: readonly Story[]): Story[] {
  const rank = ({ priority }: Story): number => (Number.isNaN(priority) ? Number.MAX_SAFE_INTEGER : priority);
  const byId = new Map(stories.map((story) => [story.id, story]));
  const [entered, ordered] = [new Set<Story>(), new Set<Story>()];
  const pending = stories.toSorted((a, b) => rank(a) - rank(b)).reverse();
  for (let story = pending.pop(); story; story = pending.pop()) {
    if (entered.has(story)) ordered.add(story);
    else {
      entered.add(story);
      pending.push(story);
      for (const other of story.after.map((id) => byId.get(id))) if (other && !entered.has(other)) pending.push(other);
    }
  }
  return [...ordered];
}
