import type { Config, ProtectedArea, RoleConfig } from '../../config/config.js';
import type { PlanTask } from '../../core/format/tasks.js';
import type { AttemptSpec } from '../../core/policy/actions.js';
import { openAmendments } from '../../core/state/amendments.js';
import { wasCutOff } from '../../core/state/attempts.js';
import {
  describeHandEdit,
  findTask,
  gatedWith,
  historyOf,
  leftForPerson,
  listedTasks,
  stackOf,
  startedTask,
  summaryOf,
  taskStatus,
  topOfStack,
  workResults,
} from '../../core/state/queries.js';
import type { AttemptHistory, RunState } from '../../core/state/state.js';
import { complaintsOf, openFeedback } from '../../core/state/versions.js';
import { possibleCommands } from '../../gate/select-commands.js';
import { readInstructions } from '../../git/instructions.js';
import { checklistOf } from '../../report/checklist.js';
import { fenced, oneLine } from '../../support/text.js';
import type { Context } from '../context.js';
import { roleNamed } from '../roles.js';
import { criteriaView } from './criteria-view.js';
import { diffView } from './diff-view.js';
import { commandView, gateView } from './gate-view.js';
import { replanView, triesView } from './recovery-view.js';
import { changeView, reviewsView } from './review-view.js';
import { stackCriteria } from './stack-criteria.js';

/** Beyond these a prompt would grow with the plan, and the agent can read the rest in its sandbox. */
const NEIGHBOURS_SHOWN = 15;
const TEXT_SHOWN = 60_000;
const DOCUMENTS_SHOWN = 40_000;

/** The paths, inside, of the copies of the plan, the prompt and the gate's logs. */
interface Copies {
  planCopy: string;
  promptCopy: string;
  logs: ReadonlyMap<string, string>;
}

/** The values that prompts can use. docs/prompts.md lists them. */
export async function promptView({ task, step, role }: AttemptSpec, copies: Copies, context: Context): Promise<object> {
  const state = context.state();
  return {
    ...(await standingView(roleNamed(role, context.config), copies, context)),
    ...neighbours(state, task, step === 'review' || step === 'final_review'),
    ...news(historyOf(state, task), role),
    note: state.notes.flatMap((note) => (note.task === null || note.task === task ? note.text : [])).join('\n\n'),
    ...(task === null
      ? await wholePlanView(step, context)
      : await taskView({ task, step, role }, copies.logs, context)),
  };
}

/** Those that are the same for every task. */
export async function standingView(
  role: RoleConfig,
  { planCopy, promptCopy }: Omit<Copies, 'logs'>,
  context: Context,
): Promise<object> {
  const { config, hub, hidden } = context;
  const state = context.state();
  const { title, design, constraints, language } = state.inputs;
  return {
    plan: {
      title,
      design: shortened(design),
      constraints: shortened(constraints),
      path: planCopy,
      file: state.planPath,
    },
    promptCopy,
    japanese: language === 'ja',
    documents: documentsView(state, planCopy),
    instructions: await readInstructions(hub, state.base.commit),
    base: state.base.commit,
    ...sandboxView(config, role),
    hasHidden: hidden.length > 0,
    areas: config.protected.map((area) => areaView(area, { protectedAreas: [] })),
  };
}

/** Short ones stand in the prompt. All have a copy beside the plan's. */
function documentsView({ inputs }: RunState, planCopy: string): object[] {
  let opened = DOCUMENTS_SHOWN;
  return inputs.documents.flatMap(({ path, text }, index) => {
    const fits = text.length <= opened;
    if (fits) opened -= text.length;
    return path.endsWith('.md')
      ? { path, copy: planCopy.replace(/plan\.md$/, `document-${index + 1}.md`), text: fits ? text : '' }
      : [];
  });
}

async function wholePlanView(step: AttemptSpec['step'], context: Context): Promise<object> {
  const { config } = context;
  const state = context.state();
  if (step === 'final_review') {
    const start = state.base.commit;
    const criteria = stackCriteria(state).map((text, index) => ({ number: index + 1, text }));
    const left = stackOf(state).flatMap(({ work }) => leftForPerson(work));
    return { criteria, left, start, ...(await diffView(start, topOfStack(state).commit, context)) };
  }
  const { version = 0, items = [], comment = '' } = openFeedback(state) ?? {};
  const checklist = checklistOf(state, config, version);
  // A redo may have changed the checklist since, and the designer's tasks name the numbers that the person saw.
  const complaints = complaintsOf({ items }).map(({ id, number, title, comment }) => ({
    ...checklist.find((item) => item.id === id && item.title === title),
    number,
    title,
    comment,
  }));
  return { complaints, comment };
}

async function taskView(
  { task, step, role }: Pick<AttemptSpec<string>, 'task' | 'step' | 'role'>,
  logs: Copies['logs'],
  context: Context,
): Promise<object> {
  const { config } = context;
  const state = context.state();
  const started = startedTask(state, task);
  const { plan, work } = started;
  const areas = config.protected.map((area) => areaView(area, plan));
  return {
    task: { ...plan, title: oneLine(plan.title, 500), text: shortened(plan.text) },
    start: work.start.commit,
    left: leftForPerson(work),
    joined: state.tasks
      .flatMap((each) => (each.joinedTo === task && each.parts.length === 0 ? each.plan.id : []))
      .join(' and '),
    conflicts: work.replay?.conflicts ?? [],
    dropped: listedTasks(state).flatMap((each) =>
      each.dropped && each.work ? { id: each.plan.id, title: oneLine(each.plan.title, 200) } : [],
    ),
    byHand: work.handEdits.map((edit) => oneLine(describeHandEdit(edit), 1000)),
    isReplayed: work.replay !== null,
    isRedone: started.earlier.length > 0,
    hasCommit: work.commits.length > 0,
    commands: possibleCommands(config.gate, gatedWith(started, state))
      .filter(({ final }) => !final)
      .map((command) => commandView(command, state)),
    areas,
    declaredAreas: areas.filter(({ declared }) => declared),
    gate: gateView(work, logs),
    criteria: criteriaView(plan.criteria, shortened(plan.text)),
    earlierNotes: work.notes,
    amendments: openAmendments(work).map(({ note }) => note),
    amended: work.amendments.flatMap(({ note, outcome }) =>
      outcome?.hasChanged === false || (outcome === null && step === 'amend') ? [] : note,
    ),
    tries: step === 'review' ? [] : triesView(work, logs),
    holdsWork: work.fallBackTo.pin !== null,
    decisions:
      step === 'review'
        ? []
        : [...new Set(workResults(work).flatMap(({ decisions }) => decisions))].map((each) => oneLine(each, 1000)),
    ...reviewsView(started, role),
    ...(step === 'replan' ? replanView(started, state) : {}),
    ...(step === 'review' ? await changeView(work, context) : {}),
  };
}

function sandboxView({ sandbox, report }: Config, { web, browser }: RoleConfig): object {
  return {
    web,
    browser,
    allowHosts: sandbox.allowHosts.join(', '),
    setup: sandbox.setup,
    services: sandbox.services.map(({ name, image, port }) => ({ name, image, port })),
    variables: Object.keys(sandbox.env).join(', '),
    launch: report.setup,
  };
}

/** A reviewer is told nothing that an implementer said, even about earlier tasks. */
function neighbours(state: RunState, task: string | null, forReviewer: boolean): object {
  const { headStart } = findTask(state, task)?.work ?? {};
  const below = headStart?.status === 'open' ? [startedTask(state, headStart.on)] : [];
  const earlier = [...stackOf(state), ...below].slice(-NEIGHBOURS_SHOWN).map(({ plan: { id, title }, work }) => ({
    id,
    title: oneLine(title, 200),
    summary: forReviewer ? '' : oneLine(summaryOf(work), 1000),
    decisions: forReviewer
      ? []
      : workResults(work).flatMap(({ decisions }) => decisions.map((each) => oneLine(each, 500))),
  }));
  const later = state.tasks.filter((each) => each.plan.id !== task && taskStatus(state, each) === 'pending');
  return {
    earlier,
    later: later.slice(0, NEIGHBOURS_SHOWN).map(({ plan: { id, title } }) => ({ id, title: oneLine(title, 200) })),
  };
}

function news({ attempts, round }: AttemptHistory, role: string): object {
  const last = attempts.findLast((attempt) => attempt.round === round);
  const failure = last?.outcome?.kind === 'failed' ? last.outcome.failure : null;
  const interrupted = last !== undefined && wasCutOff(last);
  return {
    interrupted,
    takesOver: last !== undefined && last.role !== role,
    lastFailure: failure === null || interrupted ? null : fenced(failure.message),
    wasEscalated: last?.outcome?.kind === 'escalated',
  };
}

function areaView(
  area: ProtectedArea,
  { protectedAreas }: Pick<PlanTask, 'protectedAreas'>,
): { declared: boolean } & Record<string, unknown> {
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

function shortened(text: string): string {
  return text.length > TEXT_SHOWN
    ? `${text.slice(0, TEXT_SHOWN)}\n\n(This is cut short. Read the rest in the plan's copy.)`
    : text;
}
