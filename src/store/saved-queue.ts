import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { readIfThere } from '../support/files.js';
import { parseJson } from '../support/json.js';
import { type Checkout, foldersOf } from './places.js';

// A queue whose last plan has not started. No journal knows of that plan, so a pause or a kill would lose it.

const queueSchema = z.object({
  plans: z.array(z.string()),
  isStacked: z.boolean(),
  script: z.string().nullable(),
  configPath: z.string().nullable(),
});
export type SavedQueue = z.infer<typeof queueSchema>;

export function saveQueue(checkout: Checkout, queue: SavedQueue): void {
  mkdirSync(dirname(fileOf(checkout)), { recursive: true });
  writeFileAtomic.sync(fileOf(checkout), JSON.stringify(queue));
}

export function savedQueue(checkout: Checkout): SavedQueue | undefined {
  return queueSchema.safeParse(parseJson(readIfThere(fileOf(checkout)) ?? '')).data;
}

/** Forgets the queue if this plan has that place in it. */
export function forgetQueue(checkout: Checkout, plan: string, place: 'last' | 'anywhere'): void {
  const plans = savedQueue(checkout)?.plans.slice(place === 'last' ? -1 : 0);
  if (plans?.includes(plan)) rmSync(fileOf(checkout), { force: true });
}

function fileOf(checkout: Checkout): string {
  return foldersOf(checkout, '.queue.json').record;
}
