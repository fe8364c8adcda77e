import type { JSX } from 'hono/jsx/jsx-runtime';
import { placeOf } from '../../gate/standing.js';
import { counted } from '../../support/text.js';
import type { ReportGate, ReportReview, ReportTask } from '../model.js';
import { Badge, List, Prose } from './parts.js';

export function Tasks({ tasks }: { tasks: readonly ReportTask[] }): JSX.Element {
  return (
    <section id="tasks">
      <h2>Tasks</h2>
      {tasks.map((task) => (
        <article class="card" id={`task-${task.id}`}>
          <h3>
            {task.id} <Prose text={task.title} />{' '}
            {task.labels.map((label) => (
              <Badge tone="warn">{label}</Badge>
            ))}
          </h3>
          <p class="quiet">
            <code>{task.branch}</code> on <code>{task.start}</code>
          </p>
          <p>
            <Prose text={task.summary} />
          </p>
          {task.decisions.length > 0 && <h4>Decisions</h4>}
          <List texts={task.decisions} />
          <Files files={task.files} />
          {task.gates.map((gate, index) => (
            <Gate gate={gate} number={index + 1} />
          ))}
          {task.reviews.map((review) => (
            <Review review={review} />
          ))}
        </article>
      ))}
    </section>
  );
}

function Files({ files }: Pick<ReportTask, 'files'>): JSX.Element {
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + (file[side] ?? 0), 0);
  return (
    <details>
      <summary>
        {counted(files.length, 'file')}, +{total('added')} −{total('removed')}
      </summary>
      <ul>
        {files.map(({ path, added, removed }) => (
          <li>
            <code>{path}</code> {added === null ? 'binary' : `+${added} −${removed}`}
          </li>
        ))}
      </ul>
    </details>
  );
}

function Gate({ gate, number }: { gate: ReportGate; number: number }): JSX.Element {
  return (
    <details>
      <summary>
        {gate.final ? 'Final gate' : `Gate ${number}`}{' '}
        <Badge tone={gate.passed ? 'good' : 'bad'}>{gate.passed ? 'passed' : 'failed'}</Badge>
      </summary>
      <List
        texts={[
          ...gate.findings.map((finding) => `${finding.check} ${placeOf(finding)}: ${finding.message}`),
          ...gate.evidence,
        ]}
      />
      {gate.commands.length === 0 && <p>No command ran.</p>}
      {gate.commands.map(({ command, ending, output }) => (
        <>
          <p>
            <code>{command}</code> {ending}
          </p>
          {output.trim() !== '' && <pre>{output.trim()}</pre>}
        </>
      ))}
    </details>
  );
}

const TONES = { approve: 'good', comment: 'warn', request_changes: 'bad' } as const;

function Review({ review }: { review: ReportReview }): JSX.Element {
  return (
    <details open={review.findings.length > 0}>
      <summary>
        Review {review.number} by {review.role}{' '}
        <Badge tone={TONES[review.verdict]}>{review.verdict.replace('_', ' ')}</Badge>
      </summary>
      <p>
        <Prose text={review.summary} />
      </p>
      <ul class="criteria">
        {review.criteria.map(({ text, met, evidence }) => (
          <li>
            <Badge tone={met ? 'good' : 'bad'}>{met ? 'met' : 'not met'}</Badge> <Prose text={text} />
            <p class="quiet">
              <Prose text={evidence} />
            </p>
          </li>
        ))}
      </ul>
      {review.findings.map((finding) => (
        <div class="finding">
          <h4>
            {finding.title} <span class="quiet">{placeOf(finding)}</span>
          </h4>
          <p>
            <Prose text={finding.detail} />
          </p>
          <List texts={finding.choices.map((choice) => `${finding.deferred ? 'Deferred' : 'Chosen'}: ${choice}`)} />
        </div>
      ))}
    </details>
  );
}
