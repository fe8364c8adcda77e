import type { Config } from '../../config/config.js';
import type { Hub } from '../../hub/hub.js';
import type { Repository } from '../../hub/repository.js';
import type { Event } from '../../state/events.js';
import type { Phase, RunState } from '../../state/state.js';
import type { Context } from '../context.js';

export interface ReportPlace {
  repository: Repository;
  hub: Hub;
  config: Config;
}

export function report(context: Context): Promise<Event[]> {
  return reportOn(context.state(), 'awaiting_check', context);
}

/** Only the report of a finished plan uses up its version. */
export async function reportOn(
  state: RunState,
  phase: Phase,
  { repository, hub, config }: ReportPlace,
): Promise<Event[]> {
  const { Reporter } = await import('../../report/reporter.js');
  const { version, path } = await new Reporter(repository, hub).write({ state, config, phase });
  const isKnown = state.reports.some((each) => each.isFinal && each.version === version);
  return isKnown ? [] : [{ type: 'report_written', version, path, isFinal: phase === 'awaiting_check' }];
}
