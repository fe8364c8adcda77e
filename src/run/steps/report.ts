import type { Config } from '../../config/config.js';
import type { Event } from '../../core/format/events.js';
import { phaseOf } from '../../core/policy/phase.js';
import { openCarried } from '../../core/state/queries.js';
import type { Phase, RunState } from '../../core/state/state.js';
import type { Hub } from '../../git/hub.js';
import type { Journal } from '../../store/journal.js';
import type { Context, Machine } from '../context.js';
import { recorder } from '../session.js';
import { viewOf } from '../view.js';

type ReportPlace = Pick<Context, 'repository' | 'hub' | 'config'>;

export function report(context: ReportPlace & Pick<Context, 'state'>): Promise<Event[]> {
  const state = context.state();
  return reportOn(state, openCarried(state).length > 0 ? 'stopped' : 'awaiting_check', true, context);
}

/** Writes the page as things stand at the end of a command, and the snapshots. */
export async function refreshReport(
  { journal, ...run }: { journal: Journal; hub: Hub; config: Config },
  machine: Machine,
): Promise<void> {
  const { state } = journal;
  const phase = phaseOf(state, false, machine.clock.now());
  const isFresh = state.reports.at(-1)?.at === state.updatedAt;
  const isEmpty = phase === 'awaiting_check' && state.reports.length === 0;
  if (!isFresh && !isEmpty)
    (await reportOn(state, phase, false, { ...machine, ...run })).forEach(recorder(journal, machine));
  await journal.writeSnapshots();
}

/** Only the report of a finished plan uses up its version. */
async function reportOn(
  state: RunState,
  phase: Phase,
  isFinal: boolean,
  { repository, hub, config }: ReportPlace,
): Promise<Event[]> {
  const { Reporter } = await import('../../report/reporter.js');
  const { version, path } = await new Reporter(repository, hub).write(viewOf(state, phase, config));
  const isKnown = state.reports.some((each) => each.isFinal && each.version === version);
  return isKnown ? [] : [{ type: 'report_written', version, path, isFinal }];
}
