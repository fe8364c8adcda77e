import { digest } from '../../support/digest.js';
import type { ReportVerdict } from '../format/records.js';
import { finishedTasks, isOpen, type StartedTask } from './queries.js';
import type { ReportRecord, RunState } from './state.js';

export function lastReport({ reports }: RunState): ReportRecord | undefined {
  return reports.findLast(({ isFinal }) => isFinal);
}

/** The last finished report, if nothing has been done or asked for since. */
export function standingReport(state: RunState): ReportRecord | undefined {
  const report = lastReport(state);
  if (report === undefined || state.tasks.some(isOpen)) return undefined;
  return report.subject === stackSubject(state) &&
    (verdictOn(state, report.version)?.outcome ?? 'verified') === 'verified'
    ? report
    : undefined;
}

/** The version that describes the run as it is now. */
export function currentVersion(state: RunState): number {
  return standingReport(state)?.version ?? (lastReport(state)?.version ?? 0) + 1;
}

export function isVerified(state: RunState): boolean {
  const report = standingReport(state);
  return report !== undefined && verdictOn(state, report.version) !== undefined;
}

export function verdictOn({ verdicts }: RunState, version: number): ReportVerdict | undefined {
  return verdicts.find((verdict) => verdict.version === version);
}

/** Changes when an agent or the person changes what is on the stack, and not when that is only replayed. */
export function stackSubject(state: RunState): string {
  return subjectOf(finishedTasks(state));
}

/** The same, less the mends, which call for no second final review. */
export function finalReviewSubject(state: RunState): string {
  return subjectOf(finishedTasks(state).filter(({ origin }) => origin?.kind !== 'mend'));
}

function subjectOf(tasks: readonly StartedTask[]): string {
  return digest(
    tasks.map(({ plan, work }) => [plan.id, work.startedAt, work.attempts.length, work.handEdits.length].join()).sort(),
  );
}

/** A verdict that the designer has yet to turn into tasks. */
export function openFeedback({ verdicts, phases }: RunState): ReportVerdict | undefined {
  const verdict = verdicts.at(-1);
  return verdict?.outcome === 'feedback' && phases.at(-1)?.version !== verdict.version ? verdict : undefined;
}

/** The NG items that are left for the designer. */
export function complaintsOf({ items }: Pick<ReportVerdict, 'items'>): ReportVerdict['items'] {
  return items.filter(({ status, isGivenUp }) => status === 'ng' && !isGivenUp);
}
