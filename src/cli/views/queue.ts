import type { Checkout } from '../../store/places.js';
import { type SavedQueue, savedQueue } from '../../store/saved-queue.js';
import { oneLine, shellWord } from '../../support/text.js';
import { fromHere } from '../paths.js';

export function queueCommand({ plans, isStacked, script, configPath }: SavedQueue, root: string): string {
  const words = [
    ...plans.map((plan) => fromHere(root, plan)),
    ...(isStacked ? ['--stack'] : []),
    ...(script === null ? [] : ['--script', script]),
    ...(configPath === null ? [] : ['--config', fromHere(root, configPath)]),
  ];
  return oneLine(`pilot run ${words.map(shellWord).join(' ')}`, 2000);
}

/** How to go on with the queue that this plan is in, if a later plan of that has yet to start. */
export function describeQueueOf(checkout: Checkout, plan: string): string[] {
  const queue = savedQueue(checkout);
  if (!queue?.plans.includes(plan)) return [];
  const last = oneLine(fromHere(checkout.root, queue.plans.at(-1) ?? ''));
  return [`The queue has yet to reach ${last}. Go on with all of it:\n  ${queueCommand(queue, checkout.root)}`];
}
