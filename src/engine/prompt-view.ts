import type { ProtectedArea } from '../config/config.js';
import { possibleCommands } from '../gate/select-commands.js';
import { placeOf } from '../gate/standing.js';
import { readInstructions } from '../hub/instructions.js';
import type { PlanTask } from '../plan/plan.js';
import { type AnsweredFinding, answeredFindings } from '../review/findings.js';
import { stackOf, startedTask, summaryOf, taskStatus, tipOf, workResults } from '../state/queries.js';
import type { RunState, TaskWork } from '../state/state.js';
import { fenced, oneLine } from '../support/text.js';
import type { Turn } from './actions.js';
import type { Context } from './context.js';
import { commandView, gateView } from './gate-view.js';

/** Beyond these a prompt would grow with the plan, and the agent can read the rest in its sandbox. */
const NEIGHBOURS_SHOWN = 15;
const DIFF_BYTES_SHOWN = 150_000;

/** The values that prompts can use. docs/prompts.md lists them. */
export async function promptView({ task, step, role }: Turn, planCopy: string, context: Context): Promise<object> {
  const { config, hub } = context;
  const state = context.state();
  const { plan, work } = startedTask(state, task);
  const { title, design, constraints, language } = state.inputs;
  const areas = config.protected.map((area) => areaView(area, plan));
  const findings = work.reviews.map(answeredFindings);
  return {
    task: plan,
    plan: { title, design, constraints, path: planCopy, file: state.planPath },
    japanese: language === 'ja',
    ...neighbours(state, task, step === 'review'),
    instructions: await readInstructions(hub, state.base.commit),
    base: state.base.commit,
    start: work.start.commit,
    hasCommit: work.commits.length > 0,
    commands: possibleCommands(config.gate, [plan])
      .filter(({ final }) => !final)
      .map((command) => commandView(command, state)),
    allowHosts: config.sandbox.allowHosts.join(', '),
    areas,
    declaredAreas: areas.filter(({ declared }) => declared),
    gate: gateView(work),
    criteria: plan.criteria.map((text, index) => ({ number: index + 1, text })),
    earlierFindings: findings.flat().map(findingView),
    fixes: (findings.at(-1) ?? []).filter(({ deferred }) => !deferred).map(findingView),
    ...(step === 'review' ? await diffView(work, context) : {}),
    ...news(work, role),
    note: state.note,
  };
}

/** A reviewer is told nothing that an implementer said, even about earlier tasks. */
function neighbours(state: RunState, task: string, forReviewer: boolean): object {
  const earlier = stackOf(state)
    .slice(-NEIGHBOURS_SHOWN)
    .map(({ plan: { id, title }, work }) => ({
      id,
      title,
      summary: forReviewer ? '' : oneLine(summaryOf(work), 1000),
      decisions: forReviewer
        ? []
        : workResults(work).flatMap(({ decisions }) => decisions.map((each) => oneLine(each, 500))),
    }));
  const later = state.tasks.filter((each) => each.plan.id !== task && taskStatus(state, each) === 'pending');
  return { earlier, later: later.slice(0, NEIGHBOURS_SHOWN).map(({ plan }) => plan) };
}

function news({ attempts, round }: TaskWork, role: string): object {
  const last = attempts.findLast((attempt) => attempt.round === round);
  const failure = last?.outcome?.kind === 'failed' ? last.outcome.failure : null;
  const wasCutOff = last?.outcome === null || failure?.cause === 'usage_limit' || failure?.cause === 'budget';
  return {
    interrupted: wasCutOff,
    takesOver: last !== undefined && last.role !== role,
    lastFailure: failure === null || wasCutOff ? null : fenced(failure.message),
    wasEscalated: last?.outcome?.kind === 'escalated',
  };
}

async function diffView(work: TaskWork, { hub, state }: Context): Promise<object> {
  const { text, isCut } = await hub.patch(work.start.commit, tipOf(work), state().base.planPath, DIFF_BYTES_SHOWN);
  return { diff: text === '' ? 'No file changed.' : fenced(text, 'diff'), isDiffCut: isCut };
}

function areaView(area: ProtectedArea, { protectedAreas }: PlanTask): { declared: boolean } & Record<string, unknown> {
  const declaration = protectedAreas.find(({ name }) => name === area.name);
  const extent = [
    ...area.paths,
    ...area.patterns.map((pattern) => `lines matching ${pattern}`),
    ...area.goFuncsCalling.map((name) => `Go functions that call ${name}`),
    ...(area.goImportPrefix === null ? [] : [`new imports within ${area.goImportPrefix}`]),
  ].join(', ');
  const { name, label, reviewPoints: points } = area;
  return { name, label, extent, points, declared: declaration !== undefined, note: declaration?.note ?? '' };
}

function findingView({ finding: { title, detail, path, line }, ...answer }: AnsweredFinding): object {
  return { title: oneLine(title), detail, place: placeOf({ path, line }), ...answer };
}
