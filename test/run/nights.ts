import { parseConfig } from '../../src/config/parse.js';
import { isFinished, taskStatus } from '../../src/core/state/queries.js';
import { spentUsd } from '../../src/core/state/spend.js';
import { admit } from '../../src/run/loop/admit.js';
import { snapshotOf } from '../../src/run/open/inputs.js';
import { digest } from '../../src/support/digest.js';
import { failing, HOUR, MINUTE, objects, option } from '../core/values.js';
import { loopOver } from './looping.js';

/** Assumptions, not measurements. docs/recovery.md lists them. */
const ODDS = {
  needsAnEarlierTask: 0.6,
  hopeless: 0.03,
  tooLarge: 0.03,
  implementPasses: 0.7,
  reworkPasses: 0.55,
  fixPasses: 0.9,
  stuckConversation: 0.08,
  rejectedConversation: 0.01,
  flakesTwice: 0.01,
  blip: 0.03,
  outage: 0.3,
  dayLongOutage: 0.01,
  usageLimit: 0.15,
  firstReviewObjects: 0.3,
  laterReviewObjects: 0.05,
  halfRightFix: 0.2,
  nit: 0.15,
  nitWithoutAdvice: 0.1,
  designerSplits: 0.9,
  designerSeesIndependence: 0.9,
  designerMissesNeed: 0.05,
  hasSpareRole: 0.5,
  hasBudget: 0.2,
};
const TASKS = 8;
const BUDGET = 60;
const MINUTES = { implement: 15, rework: 6, review: 8, fix: 5, replan: 6, gate: 2 };
const DOLLARS_A_MINUTE = 0.12;

/**
 * One night through the real loop, admission and core. Every draw is keyed by what it is about, so two policies meet the
 * same tasks, outages and luck.
 */
export async function simulateNight(seed: number) {
  const draw = (...key: unknown[]) => Number.parseInt(digest([seed, ...key], 8), 16) / 2 ** 32;
  const happens = (odds: keyof typeof ODDS, ...key: unknown[]) => draw(odds, ...key) < ODDS[odds];
  const ids = Array.from({ length: TASKS }, (_, index) => `1-${index + 1}`);
  const needOf = (id: string) =>
    happens('needsAnEarlierTask', id)
      ? ids.slice(0, ids.indexOf(id))[Math.floor(draw('which', id) * ids.indexOf(id))]
      : undefined;
  const isDoable = (id?: string) => id === undefined || (!happens('hopeless', id) && isDoable(needOf(id)));

  const config = parseConfig(
    `final_review = false
${happens('hasBudget') ? `limits.budget_usd = ${BUDGET}` : ''}
roles.reviewer = { tool = "codex", auth = "api-key" }
roles.implementer = { tool = "claude", auth = "api-key"${happens('hasSpareRole') ? ', fallback = "spare" }\nroles.spare = { tool = "codex", auth = "api-key"' : ''} }`,
    'config',
  );
  const { rules } = snapshotOf({ plan: {} }, { config });

  /** The vendor's failure at a time, if any. */
  const troubleAt = (vendor: string, time: number) => {
    const during = (name: string, length: number) => {
      const from = draw('start', name, vendor) * 5 * HOUR;
      return happens(name, vendor) && time >= from && time < from + length ? from + length : undefined;
    };
    if (during('outage', 2 * MINUTE * 120 ** draw('length', vendor)) || during('dayLongOutage', 24 * HOUR))
      return failing('transient');
    const resetsAt = during('usageLimit', (0.5 + 3.5 * draw('reset', vendor)) * HOUR);
    return resetsAt && failing('usage_limit', { resetsAt: Math.ceil(resetsAt) });
  };

  const counts = new Map<string, number>();
  const nth = (...key: unknown[]) => counts.set(key.join(), (counts.get(key.join()) ?? 0) + 1).get(key.join());
  const conversations = new Map<string, { name: string; costUsd: number }>();
  const isRight = new Map<string, boolean>();
  const hasFault = new Map<string, boolean>();
  const overruns: string[] = [];
  const isDone = (id?: string) =>
    id === undefined ||
    taskStatus(
      night.state,
      night.state.tasks.find(({ plan }) => plan.id === id),
    ) === 'done';

  function review(task: string) {
    const number = nth('review', task);
    if (hasFault.get(task)) return objects({ repeats: true });
    hasFault.set(task, happens(number === 1 ? 'firstReviewObjects' : 'laterReviewObjects', task, number));
    if (hasFault.get(task)) return objects();
    if (!happens('nit', task, number)) return {};
    return objects(happens('nitWithoutAdvice', task, number) ? { options: [option('Rename it')] } : {}, 'approve');
  }

  function replan(task: string) {
    const independent = [];
    for (const id of ids.slice(ids.indexOf(task) + 1)) {
      const isFree = isDone(needOf(id)) || independent.includes(needOf(id));
      if (happens(isFree ? 'designerSeesIndependence' : 'designerMissesNeed', task, id)) independent.push(id);
    }
    const split = happens('designerSplits', task) ? ['Begin', 'End'].map((title) => ({ title, details: [] })) : [];
    return { result: { split, independent } };
  }

  function write(task: string, step: string, conversation: string) {
    const whole = ids.find((id) => task === id || task.startsWith(`${id}-`));
    const isLastPart = task === whole || task.endsWith('2');
    const cannot =
      (isLastPart && happens('hopeless', whole)) ||
      (task === whole && happens('tooLarge', whole)) ||
      !isDone(needOf(whole));
    const number = nth(step, task);
    const isStuck = step !== 'fix' && happens('stuckConversation', conversation);
    isRight.set(task, !cannot && !isStuck && happens(`${step}Passes`, task, number));
    if (step === 'fix') hasFault.set(task, hasFault.get(task) && happens('halfRightFix', task, number));
    return {};
  }

  async function attempt(spec, clock) {
    const { task, step, role } = spec;
    if (rules.budgetUsd !== null && spentUsd(night.state) >= rules.budgetUsd)
      overruns.push(`${task} began past the budget`);
    const { tool } = config.roles[role];
    const talk = conversations.get(spec.conversation) ?? {
      name: `${task} ${step} ${nth('talk', task, step)}`,
      costUsd: 0,
    };
    const length = MINUTES[step] * MINUTE;
    const atOnce = troubleAt(tool, night.now) || (happens('rejectedConversation', talk.name) && failing('other'));
    const halfway =
      troubleAt(tool, night.now + length / 2) || (happens('blip', task, nth('blip', task)) && failing('transient'));
    const worked = atOnce ? 0 : halfway ? length / 2 : length;
    // A CLI's own retries take about a minute.
    const [startedAt, end] = [new Date(night.now).toISOString(), night.now + (worked || MINUTE)];
    await clock.waitUntil(end);
    talk.costUsd += (worked / MINUTE) * DOLLARS_A_MINUTE;
    const turn = atOnce || halfway || ({ review, replan }[step] ?? write)(task, step, talk.name);
    night.script({ [`${task} ${step}`]: [{ ...turn, tool, costUsd: talk.costUsd, toolCalls: worked ? 5 : 0 }] });
    const [started, ...events] = night.perform(spec);
    conversations.set(events[0].conversation, talk);
    return [{ ...started, at: startedAt }, ...events];
  }

  const meter = { holdFor: () => null, reserve: () => () => {}, stepsUnderWay: 0 };
  const sandboxes = { signInLockOf() {}, closeLane() {} };
  const step = async (action, clock) => {
    if (action.kind === 'attempt') {
      const journal = { state: () => night.state, record: (event) => night.record([event]) };
      return admit(action, (spec) => attempt(spec, clock), {
        config,
        meter,
        clock,
        sandboxes,
        deadline: null,
        model: {},
        ...journal,
      });
    }
    if (action.kind !== 'gate') return null;
    await clock.waitUntil(night.now + MINUTES.gate * MINUTE);
    const { pin, gates } = night.work(action.task);
    const hasPassed = gates.some(({ result }) => result.passed && result.tree === pin.tree);
    const fails = !(hasPassed || isRight.get(action.task)) || happens('flakesTwice', action.task, gates.length);
    night.script({ [`${action.task} gate`]: [{ fails }] });
    return null;
  };
  const { night, run } = loopOver({ tasks: ids.map((_, index) => (index === 0 ? 'Work' : '+Work')), rules }, { step });
  await run();

  const { tasks, stops } = night.state;
  for (const { plan, work } of tasks.filter(({ work }) => work !== null)) {
    const ended = work.attempts.filter(({ outcome }) => !['transient', 'usage_limit'].includes(outcome.failure?.cause));
    if (ended.filter(({ step }) => step !== 'review').length > 10) overruns.push(`${plan.id} had too many attempts`);
    if (work.reviews.length > rules.maxReviews) overruns.push(`${plan.id} had too many reviews`);
  }
  const doable = ids.filter(isDoable);
  const lastFinish = (id: string) =>
    Math.max(
      ...tasks
        .filter((task) => task.plan.id.startsWith(id) && isFinished(task))
        .map(({ work }) => Date.parse(work.finishedAt)),
    );
  return {
    doable: doable.length,
    finished: doable.filter(isDone).length,
    inTwelveHours: doable.filter((id) => isDone(id) && lastFinish(id) <= 12 * HOUR).length,
    falselyDone: ids.filter((id) => !isDoable(id) && isDone(id)),
    overruns,
    stops: stops.map(({ reason }) => reason),
    isSound: night.isSound,
  };
}
