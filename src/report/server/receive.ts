import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { isInStep } from '../../core/policy/phase.js';
import { describeReply, type ReplyStatus } from '../../core/policy/replies/queued.js';
import { currentVersion, isVerified } from '../../core/state/versions.js';
import { Inbox } from '../../store/inbox.js';
import { digest } from '../../support/digest.js';
import { PilotError } from '../../support/errors.js';
import { renderRefusal } from '../page.js';
import { messageInForm, type ReplyForm, replyFormSchema, typedIn } from './reply-form.js';
import { hasBadStatus, isOutdated, saveForm, unknownItem } from './save.js';
import { pageFor, type Visit } from './visit.js';

// What a POST does. The page's script adds `partial`, and gets a sentence where a browser gets a page.

const CODES: Record<ReplyStatus['status'], ContentfulStatusCode> = { taken: 200, queued: 202, refused: 422 };
const ANOTHER_RUN = 'Another run has taken the place of the one that you saw.';
const CONTROLS = ['pause', 'resume', 'end', 'withdraw'];

/** A browser sends each line end as CRLF. */
export async function fieldsOf(context: Context): Promise<URLSearchParams> {
  const fields = [...new URLSearchParams(await context.req.text())];
  return new URLSearchParams(fields.map(([name, value]): [string, string] => [name, value.replace(/\r\n?/g, '\n')]));
}

export function receive(context: Context, fields: URLSearchParams, visit: Visit): Promise<Response> {
  return (fields.has('do') ? receiveReply : receiveChecklist)(context, fields, visit);
}

/** The text goes back to whoever typed it. The script has its own copy. */
export async function refuse(
  context: Context,
  fields: URLSearchParams,
  [code, reason]: [ContentfulStatusCode, string],
  visit: Visit | null,
): Promise<Response> {
  if (fields.has('partial') && (fields.has('do') || fields.has('merge'))) return context.text(reason, code);
  return context.html(renderRefusal(reason, typedIn(fields), visit && (await pageFor(visit))), code);
}

async function receiveReply(context: Context, fields: URLSearchParams, visit: Visit): Promise<Response> {
  const { plan, view, link } = visit;
  const { state } = view;
  const no = (code: ContentfulStatusCode, reason: string): Promise<Response> =>
    refuse(context, fields, [code, reason], visit);
  const done = (text: string, code: ContentfulStatusCode, place: string): Response =>
    fields.has('partial') ? context.text(text, code) : context.redirect(context.req.path + place, 303);
  const form = replyFormSchema.safeParse(Object.fromEntries(fields)).data;
  if (form === undefined) return no(400, 'This is not a form that the page has.');
  const isControl = CONTROLS.includes(form.do);
  const isOutside =
    link !== null && (isControl || (link.stop !== null && (form.stop !== link.stop || form.do === 'amend')));
  if (isOutside) return no(403, 'This link does not allow that.');
  if (form.run !== state.startedAt) return no(409, ANOTHER_RUN);
  if (isControl) return done(control(form, visit), 200, '');

  const message = messageInForm(form, fields, state);
  if (typeof message === 'string') return no(400, message);
  try {
    // The same words, sent again after an answer that never came, are the same reply.
    const { status, reason } = await plan.send(view, message, digest([form.seen, message], 24));
    const text = `${describeReply(message, state)} is ${status}. ${reason === null ? '' : `${reason} Its text is kept.`}`;
    return done(text.trim(), CODES[status], '#replies');
  } catch (error) {
    if (!(error instanceof PilotError)) throw error;
    return no(409, `${error.message} ${error.cure}`);
  }
}

function control({ do: action, reply }: ReplyForm, { view: { run, state, isRunning } }: Visit): string {
  const inbox = new Inbox(run.record);
  if (action === 'withdraw') {
    if (isRunning || state.replies.some(({ id }) => id === reply)) return 'It is too late: a run has that reply.';
    inbox.withdraw(reply);
    return 'It is taken back.';
  }
  if (!isRunning) return 'No run is alive.';
  inbox.setPause(action === 'resume' ? null : action === 'pause' && state.mode.waits ? 'hold' : 'end');
  if (action === 'resume') return 'The run goes on.';
  return `The run ${action === 'end' ? 'ends' : 'pauses'} ${isInStep(state, Date.now()) ? 'after its current step' : 'now'}.`;
}

async function receiveChecklist(context: Context, fields: URLSearchParams, visit: Visit): Promise<Response> {
  const { plan, view, link } = visit;
  const { repository } = plan.reporter;
  const no = (code: ContentfulStatusCode, reason: string): Promise<Response> =>
    refuse(context, fields, [code, reason], visit);
  if (link?.stop) return no(403, 'This link does not allow that.');
  if (!/^\d+$/.test(fields.get('version') ?? '') || hasBadStatus(fields))
    return context.text('Send a URL-encoded form with a version, and statuses that are ok, ng or empty.', 400);
  if ((fields.get('run') ?? view.state.startedAt) !== view.state.startedAt) return no(409, ANOTHER_RUN);
  if (Number(fields.get('version')) !== currentVersion(view.state) || isVerified(view.state))
    return no(409, 'That version of the report is closed.');
  if (await isOutdated(repository, view, fields)) return no(409, 'The run has gone past what you answered.');
  const unknown = fields.has('partial') ? unknownItem(view, fields) : undefined;
  if (unknown !== undefined) return context.text(`This report has no item ${unknown}. Reload it.`, 400);

  await plan.restoreAnswers(view);
  for (const message of await saveForm(repository, view, fields)) await plan.send(view, message);
  if (!view.isRunning && view.phase !== 'interrupted') await plan.reporter.write(view);
  return fields.has('partial') ? context.body(null, 204) : context.redirect(context.req.path, 303);
}
