import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Event } from '../../core/format/events.js';
import { PAUSE_FILE } from '../../store/places.js';
import { localTime } from '../../support/text.js';
import type { Context } from '../context.js';

const LOOK_EVERY = 500;

/** The event that ends the run, if the person does not want a step to start at that time. */
export function pauseAt(time: number, { repository, runDir, deadline, clock }: Context): Event | null {
  if (existsSync(join(repository.root, runDir, PAUSE_FILE))) return { type: 'paused', reason: 'You asked for it.' };
  if (deadline === null || time < deadline) return null;
  const late = time > clock.now() ? `, and the next step could not start before ${localTime(time)}` : '';
  return { type: 'paused', reason: `The run was to end at ${localTime(deadline)}${late}.` };
}

/** Ends early when the person asks for a pause. */
export async function waitUnlessPaused(until: number, context: Context): Promise<void> {
  const { clock, signal } = context;
  while (clock.now() < until && pauseAt(clock.now(), context) === null) {
    await clock.waitUntil(Math.min(until, clock.now() + LOOK_EVERY), signal);
  }
}
