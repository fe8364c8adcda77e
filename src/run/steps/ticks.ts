import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { finishedTasks, leftForPerson } from '../../core/state/queries.js';
import type { RunState, TaskState } from '../../core/state/state.js';
import type { Repository } from '../../git/repository.js';
import { keysIn } from '../../plan/identity/keys.js';
import { setTicks, withoutTicks } from '../../plan/tick.js';
import { orElse } from '../../support/debug.js';
import { hasCode } from '../../support/errors.js';
import { readText } from '../../support/files.js';

/**
 * Changes these tasks' boxes in the person's own copy of the plan. False when that must wait, or not all were found.
 * `isApproving` says that the copy's edits are being accepted.
 */
export async function tickInPlace(
  repository: Repository,
  state: RunState,
  tasks: readonly string[],
  ticked: boolean,
  isApproving = false,
): Promise<boolean> {
  const { root } = repository;
  const { planPath, inputs, base } = state;
  const text = await readText(join(root, planPath)).catch(orElse(null));
  if (text === null || tasks.length === 0) return false;
  // A stash, a switch or a rebase has put another version there, and git would refuse to undo that over a change.
  if (await repository.isClean(planPath)) {
    const isApproved =
      isApproving || withoutTicks(text, inputs.dialect) === withoutTicks(inputs.planText, inputs.dialect);
    if (!isApproved || (await repository.currentBranch()) !== (base.stackedOn ?? base).source) return false;
  }
  let isFound = false;
  await editPlan(root, planPath, (plan) => {
    const keys = keysFor(plan, state, tasks, isApproving);
    isFound = plannedTasks(state, tasks).every((task) => task.plan.items.every((key) => keys.has(key)));
    return withTicks(plan, state, tasks, ticked, { isApproving });
  });
  return isFound;
}

export function ticksInPlace({ inputs, phases }: RunState): boolean {
  return inputs.ticks === 'in_place' || phases.length > 0;
}

/** Once the person's copy is no longer the committed one, it also shows the ticks that went into commits. */
export async function catchUpTicks(repository: Repository, state: RunState, isApproving = false): Promise<void> {
  const behind = finishedTasks(state).filter(({ plan, work }) => !plan.done && !work.isTickedInPlace);
  const ids = behind.map(({ plan }) => plan.id);
  if (ticksInPlace(state)) await tickInPlace(repository, state, ids, true, isApproving);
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
  state: RunState,
  ids: readonly string[],
  ticked: boolean,
  { left, isApproving = false }: { left?: readonly string[]; isApproving?: boolean } = {},
): Buffer {
  const { inputs } = state;
  const keys = keysFor(plan, state, ids, isApproving);
  const boxes = plannedTasks(state, ids).map(({ plan: { items }, work }) => ({
    items: items.flatMap((key) => keys.get(key) ?? []),
    except: ticked && work !== null ? (left ?? leftForPerson(work)) : [],
  }));
  // Each edit may read the whole plan again, so the tasks that leave nothing for the person share one.
  const plain = { items: boxes.flatMap(({ items, except }) => (except.length === 0 ? items : [])), except: [] };
  const edited = [plain, ...boxes.filter(({ except }) => except.length > 0)].reduce(
    (each, { items, except }) => setTicks(each, items, ticked, { dialect: inputs.dialect, except }),
    plan.toString(),
  );
  return Buffer.from(edited);
}

function keysFor(plan: Buffer, state: RunState, ids: readonly string[], isApproving: boolean): Map<string, string> {
  const worked = plannedTasks(state, [...state.merged, ...state.stack, ...ids]).flatMap((task) => task.plan.items);
  return keysIn(plan.toString(), state, worked, isApproving);
}

/** A task that has left the plan has no box, and its keys may be another's by now. */
function plannedTasks({ tasks, inputs }: RunState, ids: readonly string[]): TaskState[] {
  const wanted = new Set(ids);
  const planned = new Set(inputs.tasks.map(({ id }) => id));
  return tasks.filter(
    ({ plan, origin }) => wanted.has(plan.id) && planned.has(origin?.kind === 'part' ? origin.of : plan.id),
  );
}
