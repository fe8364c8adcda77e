import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { reviewDocumentPath } from '../store/places.js';
import { hasCode, PilotError } from '../support/errors.js';
import { readText } from '../support/files.js';
import { DOCUMENTS_DIR, type Project, REVIEWS_DIR } from './project.js';
import { isPreAnswered, standingOf, withChosenTicked } from './review-answers.js';
import { readWrittenReview, type WrittenFinding, type WrittenReview } from './review-document.js';
import type { TaskRecord } from './state.js';

export interface ReviewFile extends WrittenReview {
  path: string;
  text: string;
}

export function reviewPath(record: TaskRecord, number: number): string {
  return reviewDocumentPath(DOCUMENTS_DIR, prefixOf(record), number);
}

/** The task's review document with the highest number. */
export async function newestReview(
  record: TaskRecord,
  { root }: Project,
): Promise<{ path: string; number: number } | null> {
  const names = await readdir(join(root, REVIEWS_DIR)).catch((error) => {
    if (hasCode(error, 'ENOENT')) return [];
    throw error;
  });
  const documents = names.flatMap((name) => {
    const [, prefix, digits] = /^(.*)-(\d{3,})\.md$/.exec(name.normalize('NFC')) ?? [];
    return prefix === prefixOf(record) ? { path: `${REVIEWS_DIR}/${name}`, number: Number(digits) } : [];
  });
  return documents.sort((a, b) => b.number - a.number)[0] ?? null;
}

export async function readReview(path: string, { root }: Project): Promise<ReviewFile> {
  const text = await readText(join(root, path));
  if (text === null) throw new PilotError(`The review ${path} is gone.`, 'Put it back.');
  return { path, text, ...readWrittenReview(text, path) };
}

export function invalidFindings({ path, findings }: ReviewFile): string[] {
  return findings.flatMap((finding) => {
    const standing = standingOf(finding);
    if (standing.kind !== 'invalid') return [];
    return `${placeOf(path, finding)} ${standing.reason}. Write it in the form that the review's instruction shows.`;
  });
}

export function pendingFindings({ path, findings }: ReviewFile): string[] {
  return findings
    .filter((finding) => standingOf(finding).kind === 'pending')
    .map(
      (finding) =>
        `${placeOf(path, finding)} needs the person to tick one of: ${finding.options.map(({ text }) => text).join(' / ')}`,
    );
}

export function preAnsweredFindings({ path, findings }: ReviewFile): string[] {
  return findings.filter(isPreAnswered).map((finding) => `${placeOf(path, finding)} has a tick. Clear its boxes.`);
}

/** Ticks the recommended options of a review in which nothing is pending. Safe to repeat. */
export async function answerReview(
  { path, text, findings }: ReviewFile,
  { root }: Project,
): Promise<{ deferred: TaskRecord['deferred']; needsFix: boolean }> {
  const answers = findings.map((finding) => {
    const standing = standingOf(finding);
    return { title: finding.title, chosen: standing.kind === 'answered' ? standing.chosen : [] };
  });
  const ticked = withChosenTicked(
    text,
    answers.flatMap(({ chosen }) => chosen),
  );
  if (ticked !== text) await writeFileAtomic(join(root, path), ticked);
  const deferred = answers
    .filter(({ chosen }) => chosen.every(({ defers }) => defers))
    .map(({ title, chosen }) => ({ doc: path, title, choice: chosen.map((option) => option.text).join(' / ') }));
  return { deferred, needsFix: deferred.length < answers.length };
}

function prefixOf({ review_prefix, branch }: TaskRecord): string {
  return review_prefix || branch;
}

function placeOf(path: string, { line, title }: WrittenFinding): string {
  return `${path}:${line}: "${title}"`;
}
