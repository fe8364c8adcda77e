import type { JSX } from 'hono/jsx/jsx-runtime';
import { isAbout } from '../diff.js';
import { DOUBT_TITLES, type Doubt } from '../doubts.js';
import type { Page } from '../model.js';
import type { ReportTask } from '../task-model.js';
import { Files } from './diff.js';
import { Badge, List, Prose, TaskLink } from './parts.js';

const SHOWN_UNFOLDED = 8;

export function Doubts({ page }: { page: Page }): JSX.Element {
  const { report } = page;
  const tasks = new Map(report.tasks.map((task) => [task.id, task]));
  const groups = Object.entries(DOUBT_TITLES)
    .map(([kind, title]) => ({ title, own: report.doubts.filter((doubt) => doubt.kind === kind) }))
    .filter(({ own }) => own.length > 0);
  const allClear =
    report.branches.length === 0
      ? 'No task is finished yet.'
      : 'Nothing stands out. Every finished branch passed its gate, and was reviewed as it is.';
  return (
    <section id="doubts">
      <h2>What to distrust</h2>
      {groups.length === 0 && <p class="card">{allClear}</p>}
      {groups.map(({ title, own }) => (
        <details id={`doubts-${own[0]?.kind}`} class="card doubt" open={own.length <= SHOWN_UNFOLDED}>
          <summary>
            <h3>{title}</h3> <Badge tone="warn">{own.length}</Badge>
          </summary>
          {own.map((doubt) => (
            <DoubtView doubt={doubt} task={tasks.get(doubt.task ?? '')} page={page} />
          ))}
        </details>
      ))}
      {report.constraints !== '' && report.doubts.some(({ area }) => area) && (
        <details class="card">
          <summary>The constraints that you set</summary>
          <pre>{report.constraints}</pre>
        </details>
      )}
    </section>
  );
}

function DoubtView({ doubt, task, page }: { doubt: Doubt; task: ReportTask | undefined; page: Page }): JSX.Element {
  const { text, details, evidence = [], area } = doubt;
  const files = area ? (task?.files.filter(({ path }) => isAbout({ path: null, evidence }, path)) ?? []) : [];
  return (
    <div class="entry">
      <p>
        {doubt.task !== null && <TaskLink id={doubt.task} />} <Prose text={text} />
      </p>
      {evidence.length > 0 && <pre>{evidence.join('\n')}</pre>}
      <List texts={details} />
      <Files files={files} task={task?.id ?? ''} page={page} />
    </div>
  );
}
