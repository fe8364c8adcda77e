import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { applyEdits } from '../../../config/edit.js';
import { parseConfig } from '../../../config/parse.js';
import { readConfig } from '../../../config/read.js';
import { Files } from '../../../init/files.js';
import { PilotError } from '../../../support/errors.js';
import { examineProject } from '../checks.js';
import type { DoctorRequest, Examination } from '../examination.js';
import { hostRemedies, unnamedHostRemedies } from './hosts.js';
import { imageRemedies } from './image.js';
import type { Remedy, RemedyFinder, Trial } from './remedy.js';
import { serviceRemedies } from './services.js';
import { toolRemedies } from './tools.js';

export interface Proposal extends Pick<Remedy, 'reason' | 'file' | 'needsPerson'> {
  /** The config's text. */
  before: string;
  after: string;
}

/** Each remedy can uncover another, but a command that names a new missing program each time must not go on for ever. */
const MAX_REMEDIES = 30;

/** Examines the project and mends its config by turns, until no remedy is left. Returns the last examination. */
export async function mend(
  request: DoctorRequest,
  startingText: string,
  isAccepted: (proposal: Proposal) => Promise<boolean>,
): Promise<Examination> {
  const { machine, configPath } = request;
  const { repository, observer } = machine;
  const files = new Files(repository.root, await repository.committedFiles());
  const finders = [imageRemedies, hostRemedies(), toolRemedies, serviceRemedies, unnamedHostRemedies];
  const seen = new Set<string>();
  const examine = (text: string, vacancy?: Trial['vacancy']): Promise<Examination> => {
    const parsed = parseConfig(text, configPath);
    const config = { ...parsed, sandbox: { ...parsed.sandbox, vacatedName: vacancy?.name } };
    return examineProject({ ...request, config, logDir: `${request.logDir}/${seen.size}`, vacatedPort: vacancy?.port });
  };

  let text = startingText;
  let current = await examine(text);
  while (seen.size < MAX_REMEDIES) {
    const remedy = await nextRemedy(finders, current, files, seen);
    if (remedy === undefined) break;
    seen.add(remedy.reason);
    const { trial, file } = remedy;
    const after = applyEdits(text, remedy.edits);
    if (trial !== undefined) observer.tell(`Trying it ${trial.label}.`);
    const tried = trial && (await examine(after, trial.vacancy));
    if (tried !== undefined && !trial?.helped(tried)) continue;
    if (file !== undefined && existsSync(join(repository.root, file.path))) continue;
    const proposal = { ...remedy, before: text, after };
    if (!(await isAccepted(proposal))) continue;
    await save(proposal, request);
    text = after;
    current = tried ?? (await examine(text));
  }
  return current;
}

async function nextRemedy(
  finders: readonly RemedyFinder[],
  examination: Examination,
  files: Files,
  seen: ReadonlySet<string>,
): Promise<Remedy | undefined> {
  for (const find of finders) {
    examination.machine.signal.throwIfAborted();
    const remedy = (await find(examination, files)).find(({ reason }) => !seen.has(reason));
    if (remedy !== undefined) return remedy;
  }
  return undefined;
}

async function save({ before, after, file }: Proposal, { machine, configPath }: DoctorRequest): Promise<void> {
  const { root } = machine.repository;
  if ((await readConfig(root, configPath)).text !== before) {
    throw new PilotError(`${configPath} was edited meanwhile, and stays as it is.`, 'Run `pilot doctor --fix` again.');
  }
  if (file !== undefined) await writeFile(join(root, file.path), file.text, { flag: 'wx' });
  await writeFileAtomic(join(root, configPath), after);
}
