import type { JSX } from 'hono/jsx/jsx-runtime';
import { placeOf } from '../../core/state/finding-status.js';
import { counted } from '../../support/text.js';
import type { Page } from '../model.js';
import type { ReportGate, ReportReview } from '../task-model.js';
import { Badge, List, LogLink, Prose } from './parts.js';

export function Gate({ gate, number, page }: { gate: ReportGate; number: number; page: Page }): JSX.Element {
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
      {gate.commands.map(({ command, ending, output, failed, is_cut, log }) => (
        <>
          <p>
            <code>{command}</code> {ending}
          </p>
          {output.trim() !== '' && <pre>{output.trim()}</pre>}
          {failed && (
            <p class="quiet">
              {is_cut && 'The output is cut short here.'} <LogLink log={log} page={page} />.
            </p>
          )}
        </>
      ))}
    </details>
  );
}

const TONES = { approve: 'good', comment: 'warn', request_changes: 'bad' } as const;

const UNMADE_WORDS = { declined: 'Declined', given_up: 'Given up' };

export function Review({ review }: { review: ReportReview }): JSX.Element {
  const chosen = review.unmade === null ? 'Chosen' : UNMADE_WORDS[review.unmade.why];
  return (
    <details>
      <summary>
        Review {review.number} by {review.role}{' '}
        <Badge tone={TONES[review.verdict]}>{review.verdict.replace('_', ' ')}</Badge>{' '}
        <span class="quiet">{review.findings.length > 0 && counted(review.findings.length, 'finding')}</span>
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
          <List texts={finding.choices.map((choice) => `${finding.deferred ? 'Deferred' : chosen}: ${choice}`)} />
        </div>
      ))}
      {review.unmade !== null && (
        <p>
          <Prose text={`${chosen}: ${review.unmade.reason}`} />
        </p>
      )}
    </details>
  );
}
