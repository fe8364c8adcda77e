import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Screenshot } from '../../core/format/results.js';
import { counted, shellWord } from '../../support/text.js';
import type { ChecklistItem } from '../checklist.js';
import type { Page } from '../model.js';
import { Badge, Choice, List, Prose, TaskLink, TextField } from './parts.js';

/** A path of this site, where a dev site's proxy makes it a screen of the work. Anything else stays text. */
const OWN_PATH = /^\/(?!\/)[\w./?=&%#~+-]*$/;

export function Checklist({ page }: { page: Page }): JSX.Element {
  const { report, answers, isServed, takesVerdict } = page;
  const disabled = !isServed || report.state === 'verified';
  const confirmed = report.items.filter((item) => item.confirmed);
  const item = (each: ChecklistItem): JSX.Element => <Item item={each} page={page} disabled={disabled} />;
  return (
    <section id="checklist">
      <h2>Checklist</h2>
      {!isServed && report.state !== 'verified' && (
        <p class="quiet">
          This file only shows your answers. To give them, run <code>pilot report {shellWord(report.plan)}</code>.
        </p>
      )}
      {report.items.length === 0 && <p>The agents named nothing to try by hand.</p>}
      <form method="post" id="answers" autocomplete="off">
        <input type="hidden" name="version" value={report.version} />
        <input type="hidden" name="run" value={report.started} />
        <input type="hidden" name="merge" value="1" />
        {savedFields(answers).map(([name, value]) => (
          <input type="hidden" name={`was:${name}`} value={value} />
        ))}
        {report.items.filter((each) => !each.confirmed).map(item)}
        {confirmed.length > 0 && (
          <details class="confirmed" id="confirmed">
            <summary>{counted(confirmed.length, 'item')} that you have confirmed</summary>
            {confirmed.map(item)}
          </details>
        )}
        {(takesVerdict || report.state === 'verified') && <Verdict page={page} disabled={disabled} />}
        {!takesVerdict && !disabled && report.items.length > 0 && (
          <button type="submit" class="other">
            Save these answers
          </button>
        )}
      </form>
    </section>
  );
}

/** The form sends back what it was shown, so that the server changes only what the person did, and keeps another tab's answers. */
function savedFields(answers: Page['answers']): [string, string][] {
  const fields = Object.entries(answers?.items ?? {}).flatMap(([id, { status, comment }]): [string, string][] => [
    [`status:${id}`, status],
    [`comment:${id}`, comment],
  ]);
  return [...fields, ['overall', answers?.comment ?? '']];
}

function Verdict({ page: { report, answers }, disabled }: { page: Page; disabled: boolean }): JSX.Element {
  return (
    <div class="card" id="verdict">
      {report.previous?.comment && (
        <p class="quiet">
          On report {report.previous.version} you wrote: {report.previous.comment}
        </p>
      )}
      <TextField
        id="overall"
        name="overall"
        label="Anything else to change? Leave this empty if not."
        about="the report as a whole"
        value={answers?.comment ?? ''}
        disabled={disabled}
      />
      {!disabled && (
        <button type="submit" name="verdict" value="1">
          Save my verdict
        </button>
      )}
      {!disabled && (
        <p class="quiet">
          Then run <code>pilot run {shellWord(report.plan)}</code>. It turns NG items and this comment into new tasks.
          If there are none, it closes the plan as verified.
        </p>
      )}
    </div>
  );
}

function Item({ item, page, disabled }: { item: ChecklistItem; page: Page; disabled: boolean }): JSX.Element {
  const { id, number, title, target, previous, feedback } = item;
  const answer = page.answers?.items[id];
  const isLink = page.isServed && item.kind === 'screen' && OWN_PATH.test(target);
  return (
    <fieldset class="card item" id={`item:${id}`}>
      <legend>
        <h3>
          {number}. <Prose text={title} />
        </h3>{' '}
        {item.tasks.map((task) => (
          <TaskLink id={task} />
        ))}
      </legend>
      {previous?.status === 'ng' && (
        <p>
          <Badge tone="bad">NG last time</Badge> {previous.comment}{' '}
          {feedback.length > 0 && <span class="quiet">Answered by</span>}{' '}
          {feedback.map((task) => (
            <TaskLink id={task} />
          ))}
        </p>
      )}
      {target !== '' && (
        <pre class="command">
          {isLink ? (
            <a href={target} target="_blank" rel="noreferrer">
              {target}
            </a>
          ) : (
            target
          )}
        </pre>
      )}
      <List texts={item.steps} />
      {item.expected !== '' && (
        <p>
          <b>Expect:</b> <Prose text={item.expected} />
        </p>
      )}
      {item.images?.map((image) => (
        <ScreenshotView image={image} title={title} page={page} />
      ))}
      <div class="verdict">
        {['ok', 'ng'].map((status) => (
          <Choice
            id={`${status}-${page.report.version}:${id}`}
            name={`status:${id}`}
            value={status}
            label={status.toUpperCase()}
            checked={answer?.status === status}
            disabled={disabled}
          />
        ))}
        <TextField
          id={`comment:${id}`}
          about={`the item "${title}"`}
          name={`comment:${id}`}
          label="Comment"
          value={answer?.comment ?? ''}
          disabled={disabled}
        />
      </div>
    </fieldset>
  );
}

function ScreenshotView({ image, title, page }: { image: Screenshot; title: string; page: Page }): JSX.Element {
  const url = 'file' in image ? page.screenshots.get(image.file) : undefined;
  if (url === undefined) {
    const reason =
      'problem' in image
        ? image.problem
        : `it is ${image.file} among the run's screenshots, and does not fit this page`;
    return (
      <p class="quiet">
        The screenshot {image.name} is not shown: {reason}.
      </p>
    );
  }
  return (
    <figure>
      <img src={url} alt={`The agent's screenshot for: ${title}`} />
      <figcaption class="quiet">{image.name}, as the agent handed it in</figcaption>
    </figure>
  );
}
