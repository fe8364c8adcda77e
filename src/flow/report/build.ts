import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { InputError } from '../../support/errors.js';
import { readText } from '../../support/files.js';
import { type Project, readPlan } from '../project.js';
import type { FlowState } from '../state.js';
import { readTimeline } from '../store.js';
import { type Answers, readAnswers } from './answers.js';
import { checklistBlocks, isWritten, itemsOf } from './checklist.js';
import { inline, quoted } from './markup.js';
import { fill, REPORT_WORDS } from './words.js';
import { summaryOf, workBlocks } from './work.js';

export function reportPath({ filesDir }: Project, version: number): string {
  return `${filesDir}/report-${version}.md`;
}

/** Writes one version, keeping what the person wrote in it and carrying over what they wrote in the earlier ones. */
export async function buildReport(version: number, state: FlowState, project: Project): Promise<void> {
  const plan = await readPlan(project);
  const words = REPORT_WORDS[plan.language];
  const items = itemsOf(state, plan, words);
  const work = { plan, state, words, events: await readTimeline(project) };
  // git is slow, so it comes first: the person may save the file while this runs.
  const sections = await workBlocks(work);
  const answersIn = async (number: number): Promise<Answers> => {
    const text = await readText(join(project.root, reportPath(project, number)));
    return readAnswers(text ?? '', reportPath(project, number), items);
  };
  const earlier = await Promise.all(Array.from({ length: version - 1 }, (_, index) => answersIn(index + 1)));
  const current = await answersIn(version);
  const lastOverall = earlier.at(-1)?.overall;
  const blocks = [
    `# ${fill(words.title, { version, name: inline(project.name) })}`,
    `## ${words.overview}`,
    summaryOf(work),
    ...(lastOverall ? [fill(words.earlierOverall, { version: version - 1 }), quoted(lastOverall)] : []),
    ...sections,
    `## ${words.checklist}`,
    ...checklistBlocks(items, earlier, current, words),
    `## ${words.overall}`,
    words.overallMarker,
    current.overall,
  ];
  const text = `${blocks.filter((block) => block !== '').join('\n\n')}\n`;
  const file = reportPath(project, version);
  refuseLoss(current, text, file);
  await writeFileAtomic(join(project.root, file), text);
}

/** A fence left open in what was the last comment would swallow the items that now come after it. */
function refuseLoss(current: Answers, text: string, file: string): void {
  const written = [...current.items].filter(([, answer]) => isWritten(answer));
  const reread = readAnswers(text, `${file} (as it would be rebuilt)`, []);
  const lost = written.find(([id, { comment }]) => reread.items.get(id)?.comment !== comment);
  if (lost === undefined) return;
  const message = `The comment on #${lost[1].number} would hide what follows it.`;
  throw new InputError([{ file, message, fix: 'Close its code fence or HTML comment.' }]);
}
