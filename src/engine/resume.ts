import { isDeepStrictEqual } from 'node:util';
import { createTwoFilesPatch } from 'diff';
import { withoutTicks } from '../plan/tick.js';
import type { Event } from '../state/events.js';
import { openStop, openStops } from '../state/queries.js';
import type { Inputs, Stop } from '../state/records.js';
import type { RunState } from '../state/state.js';
import { inputsChanged } from './stops.js';

/** What the person said on the command line. */
export interface Reply {
  approve: boolean;
  note: string | null;
}

/** How the person's files differ from the snapshot. Boxes and line ends do not count. */
export function changesIn(state: RunState, live: Inputs): Stop[] {
  const { inputs, planPath } = state;
  const plans = live.planText === inputs.planText ? [] : [inputs.planText, live.planText].map(withoutTicks);
  return [
    ...changed('plan_changed', planPath, plans),
    ...changed('config_changed', live.configPath, [inputs, live].map(settingsText)),
  ];
}

/** The events with which a new `pilot run` meets the stops that the last one left. */
export function resumeEvents(state: RunState, live: Inputs, changes: readonly Stop[], reply: Reply): Event[] {
  const note: Event[] = reply.note === null ? [] : [{ type: 'note_left', note: reply.note }];
  const clear = ({ task }: Stop): Event => ({ type: 'stop_cleared', task, approved: reply.approve });

  const [first] = changes;
  if (first !== undefined && !reply.approve) {
    const earlier = openStop(state, null);
    const stop = { ...first, evidence: changes.flatMap(({ evidence }) => evidence) };
    return [...note, ...(earlier === undefined ? [] : [clear(earlier)]), { type: 'stopped', stop }];
  }
  const accepted: Event[] = first === undefined ? tickEvents(state, live) : [{ type: 'inputs_approved', inputs: live }];
  return [...note, ...accepted, ...openStops(state).map(clear)];
}

function tickEvents({ tasks }: RunState, live: Inputs): Event[] {
  const ticked = live.tasks.filter(({ done }) => done).map(({ id }) => id);
  const known = tasks.filter(({ plan }) => plan.done).map(({ plan }) => plan.id);
  return isDeepStrictEqual(ticked, known) ? [] : [{ type: 'ticks_seen', ticked }];
}

function changed(reason: 'plan_changed' | 'config_changed', file: string, [before = '', after = '']: string[]): Stop[] {
  if (before === after) return [];
  const patch = createTwoFilesPatch(file, file, `${before}\n`, `${after}\n`, '', '', {
    context: 2,
    maxEditLength: 2000,
  });
  const hunks = patch?.slice(patch.indexOf('\n@@') + 1).trimEnd() ?? 'Most of it is different.';
  return [inputsChanged(reason, file, `${file}:\n${hunks}`)];
}

function settingsText({ configText, prompts }: Inputs): string {
  return [configText, ...Object.values(prompts)].map((text) => text.replaceAll('\r\n', '\n').trim()).join('\n');
}
