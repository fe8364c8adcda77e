import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import type { Message } from '../core/format/replies.js';
import { allWork, stackOf } from '../core/state/queries.js';
import type { RunState } from '../core/state/state.js';
import { PilotError } from '../support/errors.js';
import { readText } from '../support/files.js';
import { parseJson } from '../support/json.js';
import type { RunFolders } from './places.js';
import { verificationPath } from './places.js';

// The files in which the report's server leaves the person's answers for the next run.

const REPLIES = 'replies.json';

export const statusSchema = z.enum(['ok', 'ng', '']);

const verificationSchema = z.object({
  items: z
    .record(z.string(), z.object({ status: statusSchema.default(''), comment: z.string().default('') }))
    .default({}),
  comment: z.string().default(''),
});
export type Verification = z.infer<typeof verificationSchema>;

/** By the name of the form's field. */
export type Replies = Record<string, string>;

/** Null until the person has saved anything for this version. */
export function readVerification(
  root: string,
  config: { documentsDir: string },
  { name }: RunState,
  version: number,
): Promise<Verification | null> {
  return readJson(root, verificationPath(config.documentsDir, name, version), verificationSchema);
}

/** The first release kept them among the copies, where they stay until a run takes them into the record. */
export async function readReplies({ root, record, copies }: RunFolders): Promise<Replies> {
  const read = (dir: string): Promise<Replies | null> =>
    readJson(root, join(dir, REPLIES), z.record(z.string(), z.string()));
  return (await read(record)) ?? (await read(copies)) ?? {};
}

export async function addReplies(run: RunFolders, given: Replies): Promise<void> {
  const replies = { ...(await readReplies(run)), ...given };
  await mkdir(run.record, { recursive: true });
  await writeFileAtomic(join(run.record, REPLIES), `${JSON.stringify(replies, null, 2)}\n`);
}

/** What the fields `note:N`, `fate:TASK:N` and `why:TASK:N` say of stops and work that are still as they were seen. */
export function messagesInFields(fields: Replies, state: RunState): Message[] {
  const notes = state.stops.flatMap(({ clearedAt }, stop): Message[] => {
    const text = fields[`note:${stop}`] ?? '';
    return clearedAt === null && text.trim() !== '' ? [{ kind: 'note', stop, text }] : [];
  });
  const split = state.tasks.filter(({ parts }) => parts.length > 0);
  const fates = [...stackOf(state), ...split].flatMap(
    ({ plan: { id: task }, earlier: { length: redos } }): Message[] => {
      const kind = fields[`fate:${task}:${redos}`];
      const isAsked = state.restackRequests.some((request) => request.task === task);
      return (kind === 'redo' || kind === 'drop') && !isAsked
        ? [{ kind, task, redos, note: fields[`why:${task}:${redos}`] ?? '' }]
        : [];
    },
  );
  return [...notes, ...fates];
}

/** The reviews, reports and answers of a run, which lie among the person's documents. */
export function documentsOf({ name, tasks, reports }: RunState, { documentsDir }: { documentsDir: string }): string[] {
  return [
    ...tasks.flatMap(allWork).flatMap(({ reviews }) => reviews.map(({ document }) => document)),
    ...reports.flatMap(({ path, version }) => [
      path,
      path.replace(/html$/, 'json'),
      verificationPath(documentsDir, name, version),
    ]),
  ];
}

async function readJson<T>(root: string, path: string, schema: z.ZodType<T>): Promise<T | null> {
  const text = await readText(resolve(root, path));
  if (text === null) return null;
  const value = parseJson(text.trim());
  const { data, error } = schema.safeParse(value);
  if (error === undefined) return data;
  const cause = value === undefined ? 'it is not JSON.' : z.prettifyError(error);
  throw new PilotError(
    `pilot cannot read your answers in ${path}: ${cause}`,
    'Mend the file, or delete it and answer again in `pilot report`.',
  );
}
