import { currentVersion, standingReport } from '../core/state/versions.js';
import { writeOwnFile } from '../git/own-files.js';
import type { Repository } from '../git/repository.js';
import { addReplies, readVerification, statusSchema } from '../store/page-answers.js';
import { verificationPath } from '../store/places.js';
import { checklistOf } from './checklist.js';
import { saveChoices } from './questions.js';
import type { RunView } from './view.js';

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

/** A form with `partial` changes only the fields that it has, so that two tabs do not undo each other. */
export async function saveForm(repository: Repository, view: RunView, form: URLSearchParams): Promise<void> {
  const { state } = view;
  await saveVerification(repository, view, form);
  await saveChoices(repository, state, form);
  const given = [...form].filter(([name]) => REPLY_FIELD.test(name));
  if (given.length > 0) await addReplies(view.run, Object.fromEntries(given));
}

async function saveVerification(
  repository: Repository,
  { state, config }: RunView,
  form: URLSearchParams,
): Promise<void> {
  const version = currentVersion(state);
  const saved = await readVerification(repository.root, config, state, version);
  const kept = form.has('partial') ? saved : null;
  const items = checklistOf(state, config, version).flatMap(({ id }) => {
    const status = statusSchema.parse(form.get(`status:${id}`) ?? kept?.items[id]?.status ?? '');
    const comment = form.get(`comment:${id}`) ?? kept?.items[id]?.comment ?? '';
    return status === '' && comment === '' ? [] : [[id, { status, comment }] as const];
  });
  const comment = form.get('overall') ?? kept?.comment ?? '';
  // An empty file is a verdict too, so only the person's own Save of a finished report may make one.
  const isVerdict = !form.has('partial') && standingReport(state) !== undefined;
  if (saved === null && items.length === 0 && comment === '' && !isVerdict) return;
  const verification = { version, items: Object.fromEntries(items), comment, saved_at: new Date().toISOString() };
  const path = verificationPath(config.documentsDir, state.name, version);
  await writeOwnFile(repository, path, `${JSON.stringify(verification, null, 2)}\n`);
}
