import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { restoreOwnFiles } from '../git/own-files.js';
import { damageError, Journal, readJournal } from '../store/journal.js';
import type { JournalFile } from '../store/journal-file.js';
import { documentsOf } from '../store/page-answers.js';
import type { Checkout, RunFolders } from '../store/places.js';
import { journalsOf } from '../store/places.js';
import { PilotError } from '../support/errors.js';
import { isLocked, withLock } from '../support/lock.js';
import type { Machine } from './context.js';
import { approvedConfig } from './open/inputs.js';

/** The repository was moved or deleted under a command. */
export class RepositoryMoved extends PilotError {
  /** The run had taken its flags, and was doing its steps. */
  readonly wasAtWork: boolean;

  constructor(root: string, wasAtWork: boolean, cause: unknown) {
    super(`The repository is no longer at ${root}.`, 'Nothing is lost: give the command again where it is now.', {
      cause,
    });
    this.wasAtWork = wasAtWork;
  }
}

/** For `catch`. Whatever fails first after a move, the move is the cause. */
export function blamingMove({ root, gitDir }: Checkout, wasAtWork: boolean): (error: unknown) => never {
  return (error) => {
    throw error instanceof RepositoryMoved || (existsSync(root) && existsSync(gitDir))
      ? error
      : new RepositoryMoved(root, wasAtWork, error);
  };
}

/** Does the work while no other pilot can change this run. */
export async function holdingRun<T>(run: RunFolders, work: () => Promise<T>): Promise<T> {
  const refuse = (): never => {
    throw new PilotError(
      'Another pilot is running this plan, or has a shell open on it.',
      'Follow it with `pilot status`, reply to its stops with `pilot answer`, or end it with `pilot pause`.',
    );
  };
  // That is where the first release has its lock.
  if (await isLocked(join(run.root, run.copies))) refuse();
  return withLock(run.record, work, refuse).catch(blamingMove(run, false));
}

/** For a command that changes a run which has begun. */
export function withJournal<T>(run: RunFolders, machine: Machine, work: (journal: Journal) => Promise<T>): Promise<T> {
  return holdingRun(run, async () => {
    const file = readJournal(run);
    if (file === null) throw new PilotError('This plan has not been run.', 'Start it with `pilot run`.');
    if (file.damage !== null) throw damageError(file);
    return work(await openJournal(run, file, machine));
  });
}

/** Also migrates it, or mends it from its copy, and brings back the documents that were cleaned away. */
export async function openJournal(run: RunFolders, file: JournalFile, machine: Machine): Promise<Journal> {
  const { observer, repository, clock } = machine;
  const [own] = journalsOf(run);
  if (file.path !== own) observer.warn(`The journal ${own} was damaged, and is mended from its copy.`);
  const journal = Journal.open(run, clock.now, file);
  await restoreOwnFiles(repository, documentsOf(journal.state, approvedConfig(journal.state)));
  return journal;
}
