import type { Stop } from '../core/format/records.js';
import { answeredFindings } from '../core/policy/review-findings.js';
import { describeEnding, verdictOf } from '../core/state/command-results.js';
import { finalFindings, mendOf } from '../core/state/final-review.js';
import { placeOf, type TrackedFinding, trackedFindings, withStatus } from '../core/state/finding-status.js';
import {
  describeHandEdit,
  finishedTasks,
  isSkipped,
  labelsOf,
  lastOwnGate,
  openCarried,
  type StartedTask,
  workResults,
} from '../core/state/queries.js';
import type { Review, RunState } from '../core/state/state.js';
import type { ReportConfig } from './view.js';

/** In the order in which the report shows them. */
export const DOUBT_TITLES = {
  final: 'Found by the final review',
  justified: 'Justified, and accepted by a reviewer',
  waived: 'Waived by you',
  by_hand: 'Changed by hand',
  skipped: 'Skipped by you',
  unapproved: 'Finished without approval',
  unmade: 'Fixes that were declined or given up',
  designer: "On the designer's judgement",
  unexamined: 'Reviewed from the diff alone',
  protected: 'Protected areas',
  evidence: 'Test evidence',
  no_ledger: 'No ledger of tests',
  unverified: 'Not covered by any command',
  unreviewed: 'Changed after the last review',
  fallback: 'Taken by a fallback',
  excused: 'Failing since the base',
  flaky: 'Flaky commands',
  deferred: 'Deferred findings',
  noted: 'Noted by the gate',
  openspec: 'OpenSpec objects',
  refused: 'Refused hosts',
  stop: 'Earlier stops',
};

export const NO_HIDDEN_TEST =
  'No hidden test ran, so they show nothing. Put them where your runner looks, with `to` in gate.hidden.';
const NO_LEDGER = 'No command told which tests it ran, so pilot could not see whether one stopped running.';

/** A reason to look twice at the night's work. */
export interface Doubt {
  kind: keyof typeof DOUBT_TITLES;
  task: string | null;
  text: string;
  details: string[];
  /** Lines of the gate's, each of which starts with a path where it is about one. */
  evidence?: string[];
  /** Its files' hunks are shown. */
  area?: string | null;
}

export function doubtsOf(state: RunState, config: ReportConfig): Doubt[] {
  // These lead the page, and nobody has waived them yet.
  const carried = openCarried(state).flatMap(({ findings }) => findings.map(({ id }) => id));
  const { problems, archive } = state.spec;
  const objections = archive === null ? (problems ?? []) : archive.problems;
  const mend = mendOf(state)?.origin;
  const triedToMend = ({ title }: { title: string }): string[] =>
    mend?.givenUp && mend.findings.some((each) => each.title === title) ? [`A mend was given up. ${mend.givenUp}`] : [];
  const aboutTask = (task: StartedTask): Doubt[] => [
    ...aboutFindings(task, config).filter(({ text }) => !carried.some((id) => text.includes(`(${id})`))),
    ...task.work.handEdits.map((edit) => doubt('by_hand', describeHandEdit(edit))),
    ...aboutCommands(task),
    ...aboutReviews(task),
    ...aboutFallbacks(task),
    ...aboutReplans(task),
  ];
  const all = [
    ...finalFindings(state).map((each) =>
      doubt('final', `${each.title} ${placeOf(each)}`.trim(), [each.detail, ...triedToMend(each)]),
    ),
    ...objections.map((problem) => doubt('openspec', archive === null ? problem : `Not archived: ${problem}`)),
    ...finishedTasks(state).flatMap((task) => aboutTask(task).map((each) => ({ ...each, task: task.plan.id }))),
    ...state.tasks.filter(isSkipped).map(({ plan }) => ({
      ...doubt('skipped', 'You ticked it while it was unfinished, so its work is not in the stack.'),
      task: plan.id,
    })),
    ...state.refusedHosts.map(({ host, role }) => doubt('refused', `${role} tried to reach ${host}.`)),
    ...state.stops
      .filter(({ clearedAt }) => clearedAt !== null)
      .map((stop) => ({ ...doubt('stop', describeSettled(stop)), task: stop.task })),
  ];
  return Object.keys(DOUBT_TITLES).flatMap((kind) => all.filter((doubt) => doubt.kind === kind));
}

/** A summary that asks for a decision would read as if that were still wanted. */
function describeSettled({ reason, role, summary, evidence }: Stop): string {
  const questions = reason === 'escalated' ? evidence.slice(1) : reason === 'review_question' ? evidence : [];
  const asked = questions.map((question) => question.split('\n')[0]).join(' ');
  return `${reason}: ${['escalated', 'review_question'].includes(reason) ? `${role} asked. ${asked}`.trim() : summary}`;
}

function aboutFindings({ work }: StartedTask, config: ReportConfig): Doubt[] {
  const checks = work.reviews.at(-1)?.result.protected_checks ?? [];
  const changes = workResults(work).flatMap((result) => result.protected_changes);
  const kindOf = ({ standing, finding }: TrackedFinding): Doubt['kind'] => {
    if (standing === 'noted') return finding.area === null ? 'noted' : 'protected';
    if (standing !== 'waived') return 'justified';
    return work.handEdits.some(({ findings }) => findings.some(({ id }) => id === finding.id)) ? 'by_hand' : 'waived';
  };
  return withStatus(trackedFindings(work), 'accepted', 'waived', 'noted').map((each) => {
    const { finding, justification, ruling } = each;
    const inArea = ({ area }: { area: string }): boolean => area === finding.area;
    const points = config.protected.find(({ name }) => name === finding.area)?.reviewPoints ?? [];
    return {
      kind: kindOf(each),
      task: null,
      text: `${[finding.check, placeOf(finding)].join(' ').trim()} (${finding.id}): ${finding.message}`,
      evidence: finding.evidence,
      area: finding.area,
      details: [
        ...(justification === null ? [] : [`The agent: ${justification}`]),
        ...(ruling === null ? [] : [`The reviewer: ${ruling}`]),
        ...changes.filter(inArea).map(({ summary, reason }) => `The agent: ${summary} (${reason})`),
        ...checks.filter(inArea).map(({ point, result, detail }) => `Review point "${point}": ${result}. ${detail}`),
        ...points
          .filter((point) => !checks.some((check) => inArea(check) && check.point === point))
          .map((point) => `Review point "${point}": no reviewer answered it.`),
      ],
    };
  });
}

function aboutCommands({ work }: StartedTask): Doubt[] {
  const { commands = [], trials = [], unverified = [] } = lastOwnGate(work) ?? {};
  const flaky = new Set(
    work.gates.flatMap(({ result }) => result?.commands.filter((run) => run.flaky) ?? []).map(({ command }) => command),
  );
  return [
    ...trials.map(verdictOf).flatMap(({ text, isDoubt }) => (isDoubt ? doubt('evidence', text) : [])),
    ...commands.flatMap((run) => (run.excused ? doubt('excused', `\`${run.command}\` ${describeEnding(run)}.`) : [])),
    ...(commands.some(({ tests }) => tests === 0) && !commands.some(({ tests }) => tests)
      ? [doubt('no_ledger', NO_LEDGER)]
      : []),
    ...(commands.some(({ isIdle }) => isIdle) ? [doubt('evidence', NO_HIDDEN_TEST)] : []),
    ...[...flaky].map((command) => doubt('flaky', `\`${command}\` failed, then passed when run again.`)),
    ...(unverified.length === 0 ? [] : [doubt('unverified', 'These changes are unverified:', unverified)]),
  ];
}

function aboutReviews({ work }: StartedTask): Doubt[] {
  const labels = labelsOf(work);
  const last = work.attempts.findLast(({ outcome }) => outcome?.kind === 'reviewed')?.outcome;
  const partlyDeclined = workResults({ attempts: work.attempts.filter(({ step }) => step === 'fix') })
    .map((result) => result.no_change_reason.trim())
    .filter((reason) => reason !== '' && !work.reviews.some(({ unmade }) => unmade?.reason === reason));
  const deferred = work.reviews.flatMap(answeredFindings).filter((answer) => answer.deferred);
  return [
    ...(labels.includes('unapproved') ? [doubt('unapproved', 'Its last review still asked for changes.')] : []),
    ...(labels.includes('unreviewed')
      ? [doubt('unreviewed', 'Its last commit passed the gate, but no reviewer saw it.')]
      : []),
    ...work.reviews.flatMap(aboutUnmade),
    ...partlyDeclined.map((reason) => doubt('unmade', `A fix declined part of what was asked: ${reason}`)),
    ...(last?.kind === 'reviewed' && last.isUnexamined
      ? [doubt('unexamined', 'Its reviewer used no tool, though it was asked twice.')]
      : []),
    ...deferred.map(({ finding, choices }) => doubt('deferred', finding.title, [finding.detail, ...choices])),
  ];
}

function aboutUnmade(review: Review): Doubt[] {
  const { unmade, number } = review;
  if (unmade === null) return [];
  const titles = answeredFindings(review).flatMap(({ finding, deferred }) => (deferred ? [] : finding.title));
  const text = `The fix for review ${number} was ${unmade.why === 'declined' ? 'declined' : 'given up'}: ${unmade.reason}`;
  return [doubt('unmade', text, titles)];
}

function aboutReplans({ work, origin }: StartedTask): Doubt[] {
  const split = origin?.kind === 'part' ? [`It is one of the parts into which the designer split ${origin.of}.`] : [];
  const ahead = work.aheadOf.map(
    (id) => `It was done without ${id}, which was stuck. That it does not need ${id} is the designer's judgement.`,
  );
  return [...split, ...ahead].map((text) => doubt('designer', text));
}

function aboutFallbacks({ work }: StartedTask): Doubt[] {
  const authors = work.attempts.filter(({ step }) => step === 'implement' || step === 'rework');
  const reviewers = work.attempts.filter(({ outcome }) => outcome?.kind === 'reviewed');
  const texts = work.attempts.flatMap(({ role, step, standsInFor }) =>
    standsInFor === null ? [] : `${role} took the ${step} step for ${standsInFor}, to save a long wait.`,
  );
  const sameVendor = reviewers.find((review) =>
    authors.some((author) => author.tool === review.tool && (author.standsInFor ?? review.standsInFor) !== null),
  );
  if (sameVendor)
    texts.push(`That made the reviewer the same vendor as the implementer: ${sameVendor.tool} judged its own work.`);
  return [...new Set(texts)].map((text) => doubt('fallback', text));
}

function doubt(kind: Doubt['kind'], text: string, details: string[] = []): Doubt {
  return { kind, task: null, text, details: details.filter((detail) => detail !== '') };
}
