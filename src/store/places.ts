import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';

/** Where a checkout is. A linked worktree has a git directory of its own. */
export interface Checkout {
  root: string;
  gitDir: string;
}

/** Where one run's files lie. */
export interface RunFolders extends Checkout {
  /** The last part of both paths. */
  name: string;
  /** The journal and all else that the run needs. `git clean` cannot reach it, and it moves with the repository. */
  record: string;
  /** Copies for the person and their tools, relative to the repository. */
  copies: string;
}

export const RUNS_DIR = 'tmp/koryluspilot';
const RECORDS_DIR = 'koryluspilot';
/** No plan's name starts with a dot. */
export const ARCHIVE = '.archive';
export const DRAFT = '.draft';
export const DOCTOR_DIR = `${RUNS_DIR}/.doctor`;
export const JOURNAL = 'journal.jsonl';
export const INBOX = 'inbox';
/** In the data folder, where no project's name starts with a dot. */
export const BOOKINGS = '.bookings';
export const LEDGER = 'usage.jsonl';
/** The folder, among the tasks', for the logs of steps about the whole plan. */
export const PLAN_LOGS = '_plan';

export function foldersOf({ root, gitDir }: Checkout, name: string): RunFolders {
  return { root, gitDir, name, record: join(gitDir, RECORDS_DIR, name), copies: posix.join(RUNS_DIR, name) };
}

/** The record's journal and its copy, or as many of those as exist. The first release kept only the second. */
export function journalsOf({ root, record, copies }: RunFolders): string[] {
  return [join(record, JOURNAL), join(root, copies, JOURNAL)].filter((path) => existsSync(path));
}

/** The runs in `parent`, with the one that moved last in front. */
export function runsIn(checkout: Checkout, parent = ''): RunFolders[] {
  const { record, copies } = foldersOf(checkout, parent);
  const names = [record, join(checkout.root, copies)].flatMap((dir) => (existsSync(dir) ? readdirSync(dir) : []));
  return [...new Set(names)]
    .map((name) => foldersOf(checkout, posix.join(parent, name)))
    .flatMap((run) =>
      journalsOf(run)
        .slice(0, 1)
        .map((path) => ({ run, changedAt: statSync(path).mtimeMs })),
    )
    .sort((a, b) => b.changedAt - a.changedAt)
    .map(({ run }) => run);
}

/** `sequence` counts a task's attempts and gates together, from 1. */
export function logPath(dir: string, task: string, sequence: number, name: string): string {
  return `${dir}/logs/${task}/${threeDigits(sequence)}-${name}`;
}

export function reviewDocumentPath(documentsDir: string, branch: string, number: number): string {
  return posix.join(documentsDir, 'reviews', `${branch}-${threeDigits(number)}.md`);
}

export function reportPath(documentsDir: string, name: string, version: number): string {
  return posix.join(documentsDir, 'plans/files', name, `report-${version}.html`);
}

export function verificationPath(documentsDir: string, name: string, version: number): string {
  return posix.join(documentsDir, 'plans/files', name, `verification-${version}.json`);
}

/** The plan file's stem, or its folder's name where the stem says nothing, made safe for a ref and a folder. */
export function planNameOf(planPath: string): string {
  const { dir, name, base } = posix.parse(planPath);
  const folder = posix.basename(base === 'tasks.json' ? dir.replace(/(?<=\.taskmaster)\/tasks$/, '') : dir);
  const stem = (['tasks', 'task-graph'].includes(name) || base === 'prd.json') && dir !== '' ? folder : name;
  const safe = [...stem.normalize('NFC').replace(/[^\p{L}\p{M}\p{N}._]+/gu, '-')].slice(0, 60).join('');
  return safe.replace(/\.{2,}/g, '.').replace(/^[.-]+|[.-]+$|\.lock$/g, '') || 'plan';
}

function threeDigits(number: number): string {
  return String(number).padStart(3, '0');
}
