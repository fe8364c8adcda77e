import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { leftForPerson, stackOf } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { setTicks } from '../../plan/tick.js';
import { hasCode } from '../../support/errors.js';

/** Changes these tasks' boxes in the person's own copy of the plan. False when that file is gone, or no longer UTF-8. */
export function tickInPlace(
  root: string,
  state: RunState,
  tasks: readonly string[],
  ticked: boolean,
): Promise<boolean> {
  return editPlan(root, state.planPath, (plan) => withTicks(plan, state, tasks, ticked));
}

export function ticksInPlace({ inputs, phases }: RunState): boolean {
  return inputs.ticks === 'in_place' || phases.length > 0;
}

/** Once the person's copy is no longer the committed one, it also shows the ticks that went into commits. */
export async function catchUpTicks(root: string, state: RunState): Promise<void> {
  const behind = stackOf(state).filter(({ plan, work }) => !plan.done && !work.isTickedInPlace);
  if (ticksInPlace(state) && behind.length > 0)
    await tickInPlace(
      root,
      state,
      behind.map(({ plan }) => plan.id),
      true,
    );
}

export async function editPlan(root: string, planPath: string, edit: (plan: Buffer) => Buffer): Promise<boolean> {
  const path = join(root, planPath);
  try {
    const before = await readFile(path);
    if (!isUtf8(before)) return false;
    const after = edit(before);
    if (!after.equals(before)) await writeFileAtomic(path, after);
    return true;
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return false;
    throw error;
  }
}

export function withTicks(
  plan: Buffer,
  { tasks, inputs }: RunState,
  ids: readonly string[],
  ticked: boolean,
  left?: readonly string[],
): Buffer {
  const edited = tasks
    .filter((task) => ids.includes(task.plan.id))
    .reduce((each, { plan: { items }, work }) => {
      const except = ticked && work !== null ? (left ?? leftForPerson(work)) : [];
      return setTicks(each, items, ticked, { dialect: inputs.dialect, except });
    }, plan.toString());
  return Buffer.from(edited);
}
