import { existsSync } from 'node:fs';
import { appendFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { messageOf, PilotError } from '../support/errors.js';
import { readText } from '../support/files.js';
import { parseJson } from '../support/json.js';
import { withPlainLineEnds } from '../support/text.js';
import { withFolderLock } from './lock.js';
import { makeOwnFolder, type Project } from './project.js';
import { eventSchema, type FlowEvent, type FlowState, flowSchema } from './state.js';

/** Returns the state that it was given. */
export type Save = (state: FlowState) => Promise<FlowState>;

/** Null before the first `wait`. The file is replaced whole, so reading it needs no lock. */
export async function readFlow(project: Project): Promise<FlowState | null> {
  const path = fileOf(project, 'flow.json');
  const text = await readText(path);
  if (text === null) return null;
  const state = parseFlow(text, path);
  if (state.plan !== undefined && state.plan !== project.planPath && existsSync(join(project.root, state.plan))) {
    throw new PilotError(`The name ${project.name} belongs to ${state.plan}.`, 'Give this plan another file name.');
  }
  return state;
}

/** Gives `work` the newest state, and the only way to change it. */
export async function changeFlow<T>(project: Project, work: (state: FlowState, save: Save) => Promise<T>): Promise<T> {
  await makeOwnFolder(project, project.filesDir);
  return withFolderLock(fileOf(project, 'flow.lock'), async (assertHeld) =>
    work((await readFlow(project)) ?? flowSchema.parse({}), async (state) => {
      assertHeld();
      const saved = { ...state, plan: project.planPath, updated_at: new Date().toISOString() };
      await writeFileAtomic(fileOf(project, 'flow.json'), `${JSON.stringify(saved, null, 2)}\n`);
      return state;
    }),
  );
}

export async function readTimeline(project: Project): Promise<FlowEvent[]> {
  const path = fileOf(project, 'timeline.jsonl');
  // Not `readText`, which would refuse a line that a crash cut in mid-character.
  const lines = existsSync(path) ? withPlainLineEnds(await readFile(path, 'utf8')).split('\n') : [];
  const events = lines.flatMap((line) => eventSchema.safeParse(parseJson(line)).data ?? []);
  return [...new Map(events.map((event) => [keyOf(event), event])).values()];
}

/** Safe to repeat. */
export async function logEvent(project: Project, event: FlowEvent): Promise<void> {
  if ((await readTimeline(project)).some((logged) => keyOf(logged) === keyOf(event))) return;
  // The first line end closes a line that a crash cut short.
  await appendFile(fileOf(project, 'timeline.jsonl'), `\n${JSON.stringify(event)}\n`, { flush: true });
}

function parseFlow(text: string, path: string): FlowState {
  try {
    return flowSchema.parse(JSON.parse(withPlainLineEnds(text)));
  } catch (cause) {
    const reason = cause instanceof z.ZodError ? z.prettifyError(cause) : messageOf(cause);
    const cure = 'Mend it, or remove it to go on from the first unticked task.';
    throw new PilotError(`${path} is damaged: ${reason}`, cure, { cause });
  }
}

function keyOf({ task, step, role, started }: FlowEvent): string {
  return JSON.stringify([task, step, role, Date.parse(started)]);
}

function fileOf({ root, filesDir }: Project, name: string): string {
  return join(root, filesDir, name);
}
