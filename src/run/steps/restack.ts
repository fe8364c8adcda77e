import type { Event } from '../../core/format/events.js';
import { branchOf, dependentsOf } from '../../core/state/queries.js';
import type { Context } from '../context.js';
import { type RestackRequest, restackFor } from '../restack/work-out.js';
import { wayBack } from './deliver.js';
import { tickInPlace, ticksInPlace } from './ticks.js';

type RestackDeps = Pick<Context, 'repository' | 'observer' | 'hub' | 'config' | 'state' | 'record'>;

/** Does what is asked here, and what replies have asked. The tips that it gives up are kept first, and the boxes follow. */
export async function restack(request: RestackRequest, deps: RestackDeps): Promise<Event[]> {
  const { repository, observer } = deps;
  const before = deps.state();
  const { dropped = [], redone = [], amended = [] } = request;
  const replied = before.restackRequests.filter(
    ({ task }) => ![...dropped, ...redone.map((each) => each.task)].includes(task),
  );
  const isLeaving = (id: string): boolean => replied.some(({ kind, task }) => task === id && kind !== 'amend');
  const whole = {
    ...request,
    dropped: [...dropped, ...replied.filter(({ kind }) => kind === 'drop').map(({ task }) => task)],
    redone: [...redone, ...replied.filter(({ kind }) => kind === 'redo')],
    amended: [
      ...amended,
      ...replied.flatMap(({ kind, task, note }) =>
        kind === 'amend' && !isLeaving(task) ? { task, note, sources: [] } : [],
      ),
    ],
  };
  const change = await restackFor(whole, { ...deps, state: before });
  if (change === null) return [];
  const givenUp = [...change.dropped, ...change.redone.map(({ task }) => task)];
  const branches = await repository.branches();
  const ways: string[] = [];
  for (const branch of givenUp.map((id) => branchOf(before, id))) {
    const commit = branches.get(branch);
    if (commit !== undefined) ways.push(wayBack(branch, await repository.keepTip({ branch, commit })));
  }
  deps.record({ type: 'restacked', restack: change });
  for (const way of ways) observer.tell(way);
  for (const id of change.dropped) {
    const left = dependentsOf(deps.state(), id).flatMap(({ plan }) => (givenUp.includes(plan.id) ? [] : plan.id));
    if (left.length > 0) observer.warn(`The plan puts ${left.join(', ')} after ${id}. That work goes on without it.`);
  }
  if (ticksInPlace(before)) await tickInPlace(repository, before, givenUp, false);
  return [];
}
