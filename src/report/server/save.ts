import type { Message } from '../../core/format/replies.js';
import { answerTo } from '../../core/policy/replies/at-stops.js';
import { needsApproval } from '../../core/policy/replies/ways-out.js';
import { answersTo } from '../../core/policy/review-findings.js';
import { findTask, startedTask } from '../../core/state/queries.js';
import { currentVersion, standingReport } from '../../core/state/versions.js';
import { writeOwnFile } from '../../git/own-files.js';
import type { Repository } from '../../git/repository.js';
import { addReplies, messagesInFields, readVerification, statusSchema } from '../../store/page-answers.js';
import { verificationPath } from '../../store/places.js';
import { checklistOf } from '../checklist.js';
import { openReviews } from '../questions.js';
import type { RunView } from '../view.js';

// A form with a `version`: the checklist, and the fields in which scripts send replies. It is saved in files for the next run.

const REPLY_FIELD = /^(?:note|(?:fate|why):[\w.-]+):\d+$/;

export function hasBadStatus(form: URLSearchParams): boolean {
  return [...form].some(([name, value]) => name.startsWith('status:') && !statusSchema.safeParse(value).success);
}

export function unknownItem({ state, config }: RunView, form: URLSearchParams): string | undefined {
  const known = checklistOf(state, config, currentVersion(state)).map(({ id }) => id);
  return [...form.keys()]
    .flatMap((name) => /^(?:status|comment):(.*)$/.exec(name)?.[1] ?? [])
    .find((id) => !known.includes(id));
}

/** Whether it replies to a stop, a question or a piece of work that the run has left behind. */
export async function isOutdated(repository: Repository, { state }: RunView, form: URLSearchParams): Promise<boolean> {
  const asked = (await openReviews(repository, state)).flatMap(({ questions }) => questions.map(({ key }) => key));
  return [...form].some(([name, value]) => {
    const [, kind, key = ''] = /^(note|choice|reply|fate):(.*)$/.exec(name) ?? [];
    if (kind === undefined || value.trim() === '') return false;
    if (kind === 'note') return state.stops[Number(key)]?.clearedAt !== null;
    if (kind !== 'fate') return !asked.includes(key);
    const [task = '', redos] = key.split(':');
    return value !== 'keep' && findTask(state, task)?.earlier.length !== Number(redos);
  });
}

/** Gives the messages that a live run must be sent, since it does not read those files. */
export async function saveForm(repository: Repository, view: RunView, form: URLSearchParams): Promise<Message[]> {
  const { state, isRunning } = view;
  await saveVerification(repository, view, form);
  const answered = await saveChoices(repository, view, form);
  const given = [...form].filter(([name, value]) => REPLY_FIELD.test(name) && (value !== '' || form.has('partial')));
  if (!isRunning) {
    if (given.length > 0) await addReplies(view.run, Object.fromEntries(given));
    return [];
  }
  const asAnswer = (message: Message): Message => {
    const stop = message.kind === 'note' ? state.stops[message.stop ?? -1] : undefined;
    return message.kind === 'note' && stop && !needsApproval(stop)
      ? answerTo(state.stops.indexOf(stop), { note: message.text })
      : message;
  };
  return [...answered, ...messagesInFields(Object.fromEntries(given), state).map(asAnswer)];
}

/** Gives an answer for each review whose questions this form has now all answered. */
async function saveChoices(repository: Repository, { state }: RunView, form: URLSearchParams): Promise<Message[]> {
  const answers: Message[] = [];
  for (const review of await openReviews(repository, state)) {
    const ticks = structuredClone(review.ticks);
    for (const { index, key, finding } of review.questions) {
      const chosen = finding.options.findIndex((_, position) => String(position) === form.get(`choice:${key}`));
      const own = ticks[index];
      ticks[index] = {
        chosen: chosen === -1 ? (own?.chosen ?? []) : [chosen],
        reply: form.get(`reply:${key}`) ?? own?.reply ?? '',
      };
    }
    if (JSON.stringify(ticks) === JSON.stringify(review.ticks)) continue;
    await review.save(ticks);
    const findings = startedTask(state, review.task).work.reviews.at(-1)?.result.findings ?? [];
    if (!answersTo(findings, ticks).includes(null)) answers.push(answerTo(review.stop, { ticks }));
  }
  return answers;
}

/** A plain form replaces all answers. With `partial` it changes those that it has, and with `merge` those that were edited. */
async function saveVerification(
  repository: Repository,
  { state, config }: RunView,
  form: URLSearchParams,
): Promise<void> {
  const version = currentVersion(state);
  const saved = await readVerification(repository.root, config, state, version);
  const kept = form.has('partial') || form.has('merge') ? saved : null;
  const newValue = (name: string, own = '', combine = merged): string => {
    const [given, was] = [form.get(name), form.get(`was:${name}`) ?? ''];
    if (given === null || !form.has('merge')) return given ?? own;
    return given === was ? own : combine(own, was, given);
  };
  const items = checklistOf(state, config, version).flatMap(({ id }) => {
    const status = statusSchema.parse(newValue(`status:${id}`, kept?.items[id]?.status, (_own, _was, given) => given));
    const comment = newValue(`comment:${id}`, kept?.items[id]?.comment);
    return status === '' && comment === '' ? [] : [[id, { status, comment }] as const];
  });
  const comment = newValue('overall', kept?.comment);
  // An empty file is a verdict too, so only the person's own Save of a finished report may make one.
  const isSave = form.has('verdict') || !(form.has('partial') || form.has('merge'));
  if (saved === null && items.length === 0 && comment === '' && !(isSave && standingReport(state) !== undefined))
    return;
  const verification = { version, items: Object.fromEntries(items), comment, saved_at: new Date().toISOString() };
  const path = verificationPath(config.documentsDir, state.name, version);
  await writeOwnFile(repository, path, `${JSON.stringify(verification, null, 2)}\n`);
}

/** `own` is what is saved, and a tab has turned `was` into `given`. What another tab has written meanwhile stays. */
function merged(own: string, was: string, given: string): string {
  if (own === was || given.includes(own)) return given;
  if (was !== '' && own.includes(was)) return own.replace(was, () => given);
  return own.includes(given) ? own : `${own}\n\n${given}`;
}
