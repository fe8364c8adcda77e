import { statSync } from 'node:fs';
import type { Reply } from '../core/format/replies.js';
import type { RunState } from '../core/state/state.js';
import { isLocked } from '../support/lock.js';
import { Inbox, type PauseKind } from './inbox.js';
import { readState } from './journal.js';
import { journalsOf, type RunFolders } from './places.js';
import type { FoundRun } from './runs.js';
import { readSnapshot } from './snapshot.js';

/** A run as another process sees it. */
export interface LiveRun extends FoundRun {
  /** A process holds it. */
  isRunning: boolean;
  /** What is still in the inbox. */
  queued: Reply[];
  pause: PauseKind | null;
  /** Changes with the journal. */
  stamp: string;
}

/** A server looks every few seconds, and mostly nothing has happened. */
const folded = new Map<string, { stamp: string; state: RunState | null }>();

/** Null when the plan has no run. The order of the readings keeps a run that ends meanwhile from looking killed. */
export async function lookAt(run: RunFolders): Promise<LiveRun | null> {
  const isRunning = await isLocked(run.record);
  const inbox = new Inbox(run.record);
  const queued = inbox.queued();
  const stamp = journalsOf(run)
    .map((path) => statSync(path, { throwIfNoEntry: false }))
    .map((file) => `${file?.size} ${file?.mtimeMs}`)
    .join();
  const known = folded.get(run.record);
  const state = known?.stamp === stamp ? known.state : (readSnapshot(run) ?? readState(run));
  folded.set(run.record, { stamp, state });
  return state && { run, state, isRunning, queued, pause: isRunning ? inbox.pauseAsked() : null, stamp };
}
