import type { JSX } from 'hono/jsx/jsx-runtime';
import { counted } from '../../support/text.js';
import type { Page } from '../model.js';
import type { ReportTask } from '../task-model.js';
import { Counts, Files } from './diff.js';
import { Gate, Review } from './evidence.js';
import { REQUEST_WORDS } from './outcome.js';
import { ActionButton, Badge, List, Prose, ReplyForm, TextField, type Tone, Verbatim } from './parts.js';

type TaskProps = { task: ReportTask; page: Page };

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
            <Title task={task} page={page} />
            <Asked task={task} page={page} />
            <Change task={task} page={page} />
          </div>
        ) : (
          <details class="card task" id={`task-${task.id}`} open={task.new_in_version && areFew}>
            <summary>
              <Title task={task} page={page} />
            </summary>
            <Asked task={task} page={page} />
            <Work task={task} page={page} />
            <Change task={task} page={page} />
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

function Title({ task, page }: TaskProps): JSX.Element {
  return (
    <>
      <h3>
        <span class="id">{task.id}</span> <Prose text={task.title} />
      </h3>{' '}
      <Badge tone={TONES[task.state]}>{statusWordsOf(task, page)}</Badge>{' '}
      {task.merged && <Badge tone="plain">merged</Badge>}
      {task.redone > 0 && <Badge tone="info">{task.state === 'done' ? 'redone' : 'to be redone'}</Badge>}
      {task.amendments.length > 0 && <Badge tone="info">{task.state === 'done' ? 'amended' : 'to be amended'}</Badge>}
      {requestsFor(task, page).map(({ kind }) => (
        <Badge tone="warn">{REQUEST_WORDS[kind]}</Badge>
      ))}
      {task.labels.map((label) => (
        <Badge tone="warn">{label}</Badge>
      ))}
    </>
  );
}

function statusWordsOf(
  { id, state, branch, joined_to, split_into }: ReportTask,
  { isRunning, waitingTasks }: Page,
): string {
  if (state === 'running' && !isRunning) return 'under way';
  if (split_into.length > 0) return `split into ${split_into.join(', ')}`;
  if (joined_to !== null) return `with ${joined_to}`;
  if (state === 'running' && waitingTasks.includes(id)) return 'waiting';
  return state === 'done' && branch === null ? 'ticked in the plan' : state;
}

function requestsFor({ id }: ReportTask, { requests }: Page): Page['requests'] {
  return requests.filter(({ task }) => task === id);
}

/** What the person has asked of this task, in their own words. */
function Asked({ task, page }: TaskProps): JSX.Element {
  const notes = [
    ['You had it done again, with this note:', task.redo_note],
    ...task.amendments.map((note) => ['You asked for this amendment:', note]),
    ...requestsFor(task, page).map(({ kind, note }) => [`It is ${REQUEST_WORDS[kind]}, with this note:`, note]),
  ];
  return (
    <>
      {notes.map(
        ([label, text]) =>
          Boolean(text) && (
            <>
              <p class="quiet">{label}</p>
              <Verbatim text={text ?? ''} />
            </>
          ),
      )}
    </>
  );
}

function Work({ task, page }: TaskProps): JSX.Element {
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
      <details id={`task-${task.id}-diff`}>
        <summary>
          {task.split_into.length > 0 ? 'The try that was given up' : task.state === 'done' ? 'Diff' : 'Diff so far'}{' '}
          <span class="quiet">{counted(task.files.length, 'file')}</span> <Counts files={task.files} />
        </summary>
        <Files files={task.files} task={task.id} page={page} />
      </details>
      {task.gates.map((gate, index) => (
        <Gate gate={gate} number={index + 1} page={page} />
      ))}
      {task.reviews.map((review) => (
        <Review review={review} />
      ))}
    </>
  );
}

function Change({ task, page }: TaskProps): JSX.Element | null {
  const { id, state, branch, joined_to, merged } = task;
  const isDone = state === 'done' && branch !== null && joined_to === null && !merged;
  const isLeaving = requestsFor(task, page).some(({ kind }) => kind !== 'amend');
  if (!page.isServed || page.report.state === 'verified' || isLeaving || !(isDone || state === 'dropped')) return null;
  return (
    <details id={`task-${id}-change`}>
      <summary>{isDone ? 'Amend, redo or drop' : 'Bring it back'}</summary>
      <ReplyForm id={`task-${id}-form`} page={page} to={{ task: id, redos: task.redone }}>
        <p class="quiet">
          {isDone && 'An amendment keeps the work and changes it. A redo starts from nothing. '}The tasks after it are
          replayed.
        </p>
        <TextField
          id={`task-${id}-note-${task.redone}`}
          name="note"
          label="What to change"
          about={`task ${id}`}
          value=""
          disabled={false}
        />
        <div class="buttons">
          {isDone && (
            <ActionButton action="amend" isUsual>
              Amend it
            </ActionButton>
          )}
          <ActionButton action="redo">Do it again</ActionButton>
          {isDone && <ActionButton action="drop">Drop it</ActionButton>}
        </div>
      </ReplyForm>
    </details>
  );
}
