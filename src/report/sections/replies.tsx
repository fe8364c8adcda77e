import type { JSX } from 'hono/jsx/jsx-runtime';
import { wordsOf } from '../../core/policy/replies/queued.js';
import type { Page } from '../model.js';
import { ActionButton, Badge, ReplyForm, type Tone, Verbatim } from './parts.js';

type Reply = Page['replies'][number];

const TONES: Record<Reply['status'], Tone> = { queued: 'info', taken: 'good', refused: 'bad' };
const LATEST_SHOWN = 3;

/** Newest first. None is ever left out, since a refused one may be the only copy of its text. */
export function Replies({ page }: { page: Page }): JSX.Element | null {
  const all = page.replies.toReversed();
  if (all.length === 0) return null;
  const latest = all.filter(({ status }, index) => status === 'queued' || index < LATEST_SHOWN);
  const earlier = all.filter((reply) => !latest.includes(reply));
  const view = (reply: Reply): JSX.Element => <Entry reply={reply} page={page} />;
  return (
    <section id="replies">
      <h2>Your replies</h2>
      <div class="card">
        {latest.map(view)}
        {earlier.length > 0 && (
          <details id="earlier-replies">
            <summary>Earlier ones</summary>
            {earlier.map(view)}
          </details>
        )}
      </div>
    </section>
  );
}

function Entry({ reply, page }: { reply: Reply; page: Page }): JSX.Element {
  const { id, title, status, reason, message, canWithdraw } = reply;
  return (
    <div class="entry" id={`reply-${id}`}>
      <p>
        <Badge tone={TONES[status]}>{status}</Badge> {title}. {reason}
        {status === 'queued' &&
          (page.isRunning ? 'The run takes it after its current step.' : 'The next run takes it.')}
      </p>
      {wordsOf(message).map((text) => (
        <Verbatim text={text} />
      ))}
      {canWithdraw && page.link === null && (
        <ReplyForm id={`reply-${id}-form`} page={page} to={{ reply: id }}>
          <ActionButton action="withdraw">Take it back</ActionButton>
        </ReplyForm>
      )}
    </div>
  );
}
