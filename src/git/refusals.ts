import { orElse } from '../support/debug.js';
import { PilotError } from '../support/errors.js';
import { oneLine } from '../support/text.js';
import type { Git } from './git.js';
import type { Without } from './hub.js';
import { gatherLinked, lackError, type Search } from './linked/linked-content.js';
import { submodulesOf } from './linked/submodules.js';
import { isComplete, listTree, SUBMODULE_MODE } from './objects.js';

/** The first that lets pilot shut out the person's settings, with GIT_CONFIG_GLOBAL. */
const OLDEST_GIT = '2.32';

/** What the config says about the repository. */
export interface GitConfig {
  baseBranch: string | null;
  hub: { upstream: string | null };
  sandbox: { without: Without };
}

/** Throws when pilot cannot work with this repository, and otherwise returns what to warn of. */
export async function vetRepository(
  git: Git,
  place: Pick<Search, 'root' | 'env'>,
  config: GitConfig,
): Promise<string[]> {
  const ask = (...args: string[]): Promise<string> => git.text(args, { withPersonsConfig: true }).catch(orElse(''));
  const base = config.baseBranch === null ? 'HEAD' : `refs/heads/${config.baseBranch}`;
  const [version, format, commit, signs] = await Promise.all([
    ask('version'),
    ask('rev-parse', '--show-object-format'),
    ask('rev-parse', '--verify', `${base}^{commit}`),
    ask('config', '--type=bool', '--default=false', '--get', 'commit.gpgsign'),
  ]);
  refuseOldGit(version);
  if (format === 'sha256') {
    throw new PilotError('This repository names its objects by SHA-256.', 'Run pilot in one that uses SHA-1.');
  }
  const warnings =
    signs === 'true'
      ? ["You sign your commits, and pilot's are unsigned. docs/repositories.md shows how to sign them."]
      : [];
  // An upstream's commit is not known before it is fetched, and is vetted then.
  if (config.hub.upstream !== null) return warnings;
  if (commit === '') {
    if ((await ask('for-each-ref', '--count=1')) === '') throw noCommit();
    return warnings;
  }
  if (!(await isComplete(git, commit))) throw incompleteClone(config.baseBranch ?? 'the commit that is checked out');
  const { without } = config.sandbox;
  const lacks = await gatherLinked(git, commit, { ...place, without, hub: null });
  if (lacks.length > 0) throw lackError(lacks, commit === (await ask('rev-parse', 'HEAD')));
  return without.includes('submodules') ? warnings : [...warnings, ...(await undeclaredLinks(git, commit))];
}

export function incompleteClone(what: string): PilotError {
  return new PilotError(
    `This is a partial clone, which lacks files of ${what}.`,
    'Run `git fetch --refetch --no-filter`, or clone again without --filter.',
  );
}

export function noCommit(): PilotError {
  return new PilotError(
    'This repository has no commit, and agents see only what is committed.',
    'Commit your project: `git add --all && git commit`.',
  );
}

function refuseOldGit(output: string): void {
  const version = /\d+\.\d+/.exec(output)?.[0] ?? OLDEST_GIT;
  if (version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) >= 0) return;
  throw new PilotError(`Your git is version ${version}.`, `Install git ${OLDEST_GIT} or later.`);
}

/** A repository that was committed inside another by mistake. No clone has its files, so the project does without. */
async function undeclaredLinks(git: Git, commit: string): Promise<string[]> {
  const declared = new Set((await submodulesOf(git, commit)).map(({ path }) => path));
  return (await listTree(git, commit))
    .filter(({ mode, path }) => mode === SUBMODULE_MODE && !declared.has(path))
    .map(
      ({ path }) =>
        `${oneLine(path)} is a link to a repository that .gitmodules does not name, so agents see an empty folder.`,
    );
}
