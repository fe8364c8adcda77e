import type { Config } from '../config/config.js';
import { PilotError } from '../support/errors.js';
import { SUBMODULE_MODE } from './objects.js';

/** Runs git in the person's repository, and returns its output. */
export type Ask = (args: string[]) => Promise<string>;

/** The first that lets pilot shut out the person's settings, with GIT_CONFIG_GLOBAL. */
const OLDEST_GIT = '2.32';

/** Throws when pilot cannot work with this repository, and otherwise returns what to warn of. */
export async function vetRepository(ask: Ask, config: Config): Promise<string[]> {
  const maybe: Ask = (args) =>
    ask(args).then(
      (output) => output.trim(),
      () => '',
    );
  const base = config.baseBranch === null ? 'HEAD' : `refs/heads/${config.baseBranch}`;
  const [version, shape, promisors, commit, signs] = await Promise.all([
    maybe(['version']),
    maybe(['rev-parse', '--is-shallow-repository', '--show-object-format']),
    maybe(['config', '--get-regexp', String.raw`^remote\..*\.promisor$`, 'true']),
    maybe(['rev-parse', '--verify', `${base}^{commit}`]),
    maybe(['config', '--type=bool', '--default=false', '--get', 'commit.gpgsign']),
  ]);
  refuseOldGit(version);
  if (shape.includes('sha256')) {
    throw new PilotError('This repository names its objects by SHA-256.', 'Run pilot in one that uses SHA-1.');
  }
  if (config.hub.upstream === null) {
    if (shape.startsWith('true')) {
      throw new PilotError('This is a shallow clone, whose history cannot be bundled.', 'Run `git fetch --unshallow`.');
    }
    if (promisors !== '') await refuseMissingObjects(maybe, base);
    if (commit === '' && (await maybe(['for-each-ref', '--count=1'])) === '') throw noCommit();
  }
  if (commit !== '') await refuseHollowFiles(maybe, commit, config.sandbox.without);
  return signs === 'true'
    ? ["You sign your commits, and pilot's are unsigned. docs/repositories.md shows how to sign them."]
    : [];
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

async function refuseMissingObjects(ask: Ask, base: string): Promise<void> {
  if (!/^\?/m.test(await ask(['rev-list', '--objects', '--quiet', '--missing=print', base, '--']))) return;
  throw new PilotError(
    'This is a partial clone, which lacks files of its own history.',
    'Run `git fetch --refetch --no-filter`, or clone again without --filter.',
  );
}

/** Their content is on another server, for which a sandbox has no credentials. */
async function refuseHollowFiles(ask: Ask, commit: string, without: Config['sandbox']['without']): Promise<void> {
  const [tree, attributes] = await Promise.all([
    ask(['ls-tree', '-r', '-d', '-z', commit]),
    ask(['grep', '-l', '-z', '-E', '^[^#]*filter=lfs', commit, '--', ':(glob)**/.gitattributes']),
  ]);
  const submodule = tree.split('\0').find((entry) => entry.startsWith(SUBMODULE_MODE));
  const found = [
    ...(submodule === undefined
      ? []
      : [{ kind: 'submodules', text: `has submodules, such as ${submodule.split('\t')[1]}, which are empty folders` }]),
    ...(attributes === '' ? [] : [{ kind: 'lfs', text: 'has files in Git LFS, which are only pointers' }]),
  ];
  const refused = found.filter(({ kind }) => !without.some((accepted) => accepted === kind));
  if (refused.length === 0) return;
  throw new PilotError(
    refused.map(({ text }) => `This repository ${text} in a sandbox.`).join('\n'),
    `If the work and its tests can do without them, put \`without = ${JSON.stringify(found.map(({ kind }) => kind))}\` under [sandbox].`,
  );
}
