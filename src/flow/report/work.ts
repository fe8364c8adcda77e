import type { Plan } from '../../plan/plan.js';
import { localTime } from '../../support/text.js';
import { GitFailed, git, head } from '../git.js';
import { type FlowEvent, type FlowState, findRecord, lengthOf, type TaskRecord, timeByRole } from '../state.js';
import { bullets, code, inline } from './markup.js';
import { fill, type ReportWords } from './words.js';

interface Work {
  plan: Plan;
  state: FlowState;
  events: readonly FlowEvent[];
  words: ReportWords;
}

const TEST_FILE = /(?:_test\.go|_spec\.rb|_test\.rb)$|\.(?:test|spec)\.[^/]*$|(?:^|\/)(?:test|spec|testdata)\//;

export function summaryOf({ plan, state, words }: Work): string {
  return fill(words.summary, {
    done: plan.tasks.filter(({ done }) => done).length,
    total: plan.tasks.length,
    reviews: state.tasks.flatMap(({ reviews }) => reviews).length,
    deferred: state.tasks.flatMap(({ deferred }) => deferred).length,
  });
}

/** The sections that tell what was done. The person writes in none of them. */
export async function workBlocks(work: Work): Promise<string[]> {
  const { plan, state, events, words } = work;
  const section = (heading: string, lines: string[]): string[] => [`## ${heading}`, bullets(lines) || words.none];
  const minutes = (length: number): string => fill(words.minutes, { count: Math.round(length / 60_000) });
  const changes: string[] = [];
  for (const id of new Set(events.flatMap(({ task }) => task ?? []))) changes.push(...(await taskBlocks(id, work)));
  const deferred = state.tasks.flatMap(({ id, deferred }) =>
    deferred.map(({ doc, title, choice }) => `${id}: ${inline(`${title}: ${choice}`)} (${code(doc)})`),
  );
  const waits = events
    .filter(({ step }) => step === 'ask')
    .map(
      (event) =>
        `${localTime(event.started)} (${minutes(lengthOf(event))}) ${inline(`${event.task}: ${event.reason ?? ''}`)}`,
    );
  const times = [...timeByRole(events)].map(
    ([who, length]) => `${who === 'person' ? words.person : inline(who)}: ${minutes(length)}`,
  );
  const areas = plan.tasks
    .filter(({ id }) => findRecord(state, id))
    .flatMap(({ id, protectedAreas }) =>
      protectedAreas.map(({ name, note }) => inline(`${id}: ${name}${note && ` (${note})`}`)),
    );
  return [
    `## ${words.changes}`,
    ...changes,
    ...section(words.deferred, deferred),
    ...section(words.waits, waits),
    ...section(words.times, times),
    ...section(words.protectedAreas, areas),
  ];
}

async function taskBlocks(id: string, { plan, state, words }: Work): Promise<string[]> {
  const heading = `### ${inline(`${id} ${plan.tasks.find((task) => task.id === id)?.title ?? ''}`)}`;
  const record = findRecord(state, id);
  if (record === undefined) return [heading, words.byPerson];
  const { repo, base, branch, reviews } = record;
  const facts = [
    `${words.branch}: ${code(`${base}..${branch}`)} (${code(repo)})`,
    ...reviews.map(
      ({ number, role, verdict, doc }) =>
        `${words.reviews} #${number} (${inline(role)}): ${inline(verdict)} (${code(doc)})`,
    ),
    ...(/^request/i.test(reviews.at(-1)?.verdict ?? '') ? [`**${words.unreviewed}**`] : []),
  ];
  const changes = await changeBlocks(record, words).catch((error) => {
    // A branch that was merged and deleted must not keep the person from the rest of the report.
    if (error instanceof GitFailed) return [`${words.unreadable}: ${code(error.message)}`];
    throw error;
  });
  return [heading, bullets(facts), ...changes];
}

async function changeBlocks({ repo, base, branch }: TaskRecord, words: ReportWords): Promise<string[]> {
  const [from, to] = [head(base), head(branch)];
  const log = await git(repo, 'log', '--reverse', '--no-show-signature', '--format=%h %s', `${from}..${to}`, '--');
  const numstat = await git(repo, 'diff', '--numstat', '--no-renames', '-z', `${from}...${to}`, '--');
  const files = [...numstat.matchAll(/(\S+)\t(\S+)\t([^\0]+)\0/g)].map(([, added = '', removed = '', path = '']) => ({
    added,
    removed,
    path,
  }));
  const total = (isTest: boolean): string => {
    const own = files.filter(({ path }) => TEST_FILE.test(path) === isTest);
    // git counts no lines in a binary file.
    const sum = (side: 'added' | 'removed'): number =>
      own.reduce((lines, file) => lines + (Number(file[side]) || 0), 0);
    return `+${sum('added')} -${sum('removed')}`;
  };
  const rows = files.map(
    ({ path, added, removed }) => `| ${code(path).replaceAll('|', '\\|')} | ${added} | ${removed} |`,
  );
  const commits = log.split('\n').flatMap((line, index) => (line === '' ? [] : `${index + 1}. ${inline(line)}`));
  return [
    commits.join('\n'),
    fill(words.totals, { code: total(false), tests: total(true) }),
    rows.length === 0 ? '' : [`| ${words.fileColumns} |`, '| --- | ---: | ---: |', ...rows].join('\n'),
  ];
}
