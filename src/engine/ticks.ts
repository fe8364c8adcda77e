import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { setTicks } from '../plan/tick.js';
import type { RunState } from '../state/state.js';
import { hasCode } from '../support/errors.js';

/** Changes boxes in the person's own copy of the plan. False when that file is gone. */
export function tickInPlace(root: string, planPath: string, ids: string[], ticked: boolean): Promise<boolean> {
  return editPlan(root, planPath, (plan) => withTicks(plan, ids, ticked));
}

export function ticksInPlace({ inputs, phases }: RunState): boolean {
  return inputs.ticks === 'in_place' || phases.length > 0;
}

export async function editPlan(root: string, planPath: string, edit: (plan: Buffer) => Buffer): Promise<boolean> {
  const path = join(root, planPath);
  try {
    const before = await readFile(path);
    const after = edit(before);
    if (!after.equals(before)) await writeFileAtomic(path, after);
    return true;
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return false;
    throw error;
  }
}

/** Only the lines that change are encoded again, so that bytes elsewhere which are not UTF-8 stay as they are. */
export function withTicks(plan: Buffer, ids: string[], ticked: boolean): Buffer {
  const text = plan.toString();
  const [before, after] = [text.split('\n'), setTicks(text, ids, ticked).split('\n')];
  const lines = plan
    .toString('latin1')
    .split('\n')
    .map((line, index) => (before[index] === after[index] ? line : Buffer.from(after[index] ?? '').toString('latin1')));
  return Buffer.from(lines.join('\n'), 'latin1');
}
