import { posix } from 'node:path';

/** Where pilot's files lie, relative to the repository. */
export const RUNS_DIR = 'tmp/koryluspilot';

/** No plan's name starts with a dot. */
export const ARCHIVE_DIR = `${RUNS_DIR}/.archive`;

export function runDir(planName: string): string {
  return `${RUNS_DIR}/${planName}`;
}

/** Real runs share what they learn. A scripted one keeps its made-up figures to itself. */
export function usagePath(scriptedRunDir: string | null): string {
  return `${scriptedRunDir ?? RUNS_DIR}/usage.jsonl`;
}

export const JOURNAL = 'journal.jsonl';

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
