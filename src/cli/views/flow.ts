import type { Project } from '../../flow/project.js';
import { reportPath } from '../../flow/report/build.js';
import { type FlowEvent, type FlowState, type FlowTurn, findRecord, timeByRole, turnOf } from '../../flow/state.js';
import type { Plan } from '../../plan/plan.js';
import { formatDuration, oneLine } from '../../support/text.js';
import { table } from './table.js';

export function describeNext(state: FlowState): string {
  const turn = turnOf(state);
  return turn === null ? 'Next: finish.' : `Next: ${turn.step}, task ${turn.task}, by ${turn.role}.`;
}

export function describeFlow(
  project: Project,
  plan: Plan,
  state: FlowState | null,
  events: readonly FlowEvent[],
): string {
  const turn = state && turnOf(state);
  // A task is ticked before its reviews, and is done only after them.
  const tasks = plan.tasks.map(({ id, title, done }) => [
    id,
    id === turn?.task ? 'running' : done ? 'done' : 'pending',
    oneLine(title),
  ]);
  const count = tasks.filter(([, standing]) => standing === 'done').length;
  const idle = count === tasks.length ? 'finished' : state === null ? 'not started' : 'between tasks';
  const latest = state?.reports.at(-1);
  const facts = [
    ...(state && turn ? turnFacts(turn, state) : [['Step', idle]]),
    ...(latest ? [['Report', reportPath(project, latest.version)]] : []),
    ...[...timeByRole(events)].map(([who, length]) => ['Time', `${who}: ${formatDuration(length)}`]),
  ];
  return [`${project.planPath}: ${count} of ${tasks.length} tasks done`, table(facts), table(tasks)].join('\n\n');
}

function turnFacts({ task, step, role, since, ask }: FlowTurn, state: FlowState): string[][] {
  const record = findRecord(state, task);
  return [
    ['Step', `${step}, task ${task}`],
    ['Turn', `${role}, for ${formatDuration(Date.now() - Date.parse(since))}`],
    ...(record
      ? [
          ['Repository', record.repo],
          ['Branch', `${record.branch}, from ${record.base}`],
        ]
      : []),
    ...(record?.reviews ?? []).map((review) => [
      `Review ${review.number}`,
      `${review.verdict} by ${review.role}: ${review.doc}`,
    ]),
    ...(ask ? [['Question', ask.reason], ...ask.details.map((detail) => ['', oneLine(detail)])] : []),
  ];
}
