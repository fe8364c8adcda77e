import type { Config } from '../../config/config.js';
import type { Event } from '../../core/format/events.js';
import { phaseOf } from '../../core/policy/phase.js';
import { openCarried } from '../../core/state/queries.js';
import type { Phase, RunState } from '../../core/state/state.js';
import type { Hub } from '../../git/hub.js';
import { restoreOwnFiles } from '../../git/own-files.js';
import type { Journal } from '../../store/journal.js';
import { documentsOf } from '../../store/page-answers.js';
import type { Context, Machine } from '../context.js';
import { restoreBranches } from '../restore.js';
import { recorder } from '../session.js';
import { viewOf } from '../view.js';

type ReportPlace = Pick<Context, 'repository' | 'hub' | 'config' | 'run'>;

export function report(context: ReportPlace & Pick<Context, 'state'>): Promise<Event[]> {
  const state = context.state();
  return reportOn(state, openCarried(state).length > 0 ? 'stopped' : 'awaiting_check', true, context);
}

/** At the end of a command: brings back what the person's git has removed, and writes the page and the snapshots. */
export async function refreshReport(
  { journal, hub, config }: { journal: Journal; hub: Hub; config: Config },
  machine: Machine,
  mayWait = false,
): Promise<void> {
  const { state, run } = journal;
  const place = { ...machine, hub, config, run };
  await restoreBranches(state, place);
  await restoreOwnFiles(machine.repository, documentsOf(state, config));
  const phase = phaseOf(state, mayWait && state.mode.waits === true, machine.clock.now());
  const isFresh = state.reports.at(-1)?.at === state.updatedAt;
  const isEmpty = phase === 'awaiting_check' && state.reports.length === 0;
  if (!isFresh && !isEmpty) (await reportOn(state, phase, false, place)).forEach(recorder(journal, machine));
  journal.writeSnapshots();
}

/** Only the report of a finished plan uses up its version. */
async function reportOn(
  state: RunState,
  phase: Phase,
  isFinal: boolean,
  { repository, hub, config, run }: ReportPlace,
): Promise<Event[]> {
  const { Reporter } = await import('../../report/reporter.js');
  const { version, path } = await new Reporter(repository, hub).write(viewOf({ run, state }, phase, config));
  const isKnown = state.reports.some((each) => each.isFinal && each.version === version);
  return isKnown ? [] : [{ type: 'report_written', version, path, isFinal }];
}
