import type { JSX } from 'hono/jsx/jsx-runtime';
import { counted } from '../../support/text.js';
import type { Page } from '../model.js';
import type { ReportTask } from '../task-model.js';
import { Counts, FileView } from './diff.js';
import { Gate, Review } from './evidence.js';
import { Badge, Choice, List, Prose, TextField, type Tone } from './parts.js';

const SHOWN_UNFOLDED = 10;
const TONES: Record<ReportTask['state'], Tone> = {
  done: 'good',
  running: 'info',
  stopped: 'bad',
  pending: 'plain',
  dropped: 'plain',
};

export function Tasks({ page }: { page: Page }): JSX.Element {
  const { tasks, final_review } = page.report;
  const areFew = tasks.filter((task) => task.new_in_version).length <= SHOWN_UNFOLDED;
  return (
    <section id="tasks">
      <h2>Tasks</h2>
      {tasks.map((task) =>
        task.branch === null ? (
          <div class="card task bare" id={`task-${task.id}`}>
            <Title task={task} />
          </div>
        ) : (
          <details class="card task" id={`task-${task.id}`} open={task.new_in_version && areFew}>
            <summary>
              <Title task={task} />
            </summary>
            <Work task={task} />
            {page.isServed &&
              task.state === 'done' &&
              task.joined_to === null &&
              !task.merged &&
              page.report.state !== 'verified' && <Fate task={task} page={page} />}
          </details>
        ),
      )}
      {final_review !== null && (
        <div class="card task">
          <h3>All of them together</h3>
          <Review review={final_review} />
        </div>
      )}
    </section>
  );
}

function Title({ task }: { task: ReportTask }): JSX.Element {
  return (
    <>
      <h3>
        <span class="id">{task.id}</span> <Prose text={task.title} />
      </h3>{' '}
      <Badge tone={TONES[task.state]}>{standingOf(task)}</Badge> {task.merged && <Badge tone="plain">merged</Badge>}
      {task.labels.map((label) => (
        <Badge tone="warn">{label}</Badge>
      ))}
    </>
  );
}

function standingOf({ state, branch, joined_to, split_into }: ReportTask): string {
  if (split_into.length > 0) return `split into ${split_into.join(', ')}`;
  if (joined_to !== null) return `with ${joined_to}`;
  return state === 'done' && branch === null ? 'ticked in the plan' : state;
}

function Work({ task }: { task: ReportTask }): JSX.Element {
  const estimate = task.expected_impl_lines === null ? '' : `, against an estimate of ${task.expected_impl_lines}`;
  return (
    <>
      <p>
        <Prose text={task.summary} />
      </p>
      <p class="quiet">
        <code>{task.branch}</code> on <code>{task.start}</code> · {counted(task.impl_lines, 'line')} of implementation
        {estimate}
      </p>
      {task.gates
        .findLast(({ final }) => !final)
        ?.evidence.map((text) => (
          <p class="quiet">{text}</p>
        ))}
      {task.decisions.length > 0 && <h4>Decisions and assumptions</h4>}
      <List texts={task.decisions} />
      <details>
        <summary>
          {task.split_into.length > 0 ? 'The try that was given up' : task.state === 'done' ? 'Diff' : 'Diff so far'}{' '}
          <span class="quiet">{counted(task.files.length, 'file')}</span> <Counts files={task.files} />
        </summary>
        {task.files.map((file) => (
          <FileView file={file} open={file.hunks.length > 0 && file.kind !== 'deleted'} />
        ))}
      </details>
      {task.gates.map((gate, index) => (
        <Gate gate={gate} number={index + 1} />
      ))}
      {task.reviews.map((review) => (
        <Review review={review} />
      ))}
    </>
  );
}

const FATES = { keep: 'Keep it', redo: 'Do it again', drop: 'Take it out' };

function Fate({ task, page: { replies } }: { task: ReportTask; page: Page }): JSX.Element {
  const key = `${task.id}:${task.redone}`;
  const chosen = replies[`fate:${key}`];
  return (
    <details open={chosen !== undefined && chosen !== 'keep'}>
      <summary>Redo or drop</summary>
      <fieldset class="question">
        <legend class="quiet">The next run does this to {task.id}, and replays the tasks after it.</legend>
        {Object.entries(FATES).map(([fate, label]) => (
          <Choice name={`fate:${key}`} value={fate} label={label} checked={chosen === fate} disabled={false} />
        ))}
        <TextField
          name={`why:${key}`}
          label="What to do differently"
          value={replies[`why:${key}`] ?? ''}
          disabled={false}
        />
      </fieldset>
    </details>
  );
}
