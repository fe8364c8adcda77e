import type { SimpleGit } from 'simple-git';
import { orElse } from '../support/debug.js';
import { messageOf, PilotError } from '../support/errors.js';
import type { Hub } from './hub.js';

export interface Remote {
  name: string;
  url: string;
  /** Before git's `insteadOf` has rewritten it. */
  writtenUrl: string;
}

/** A fetch that brings the refs that it is given, and does nothing else. */
export const FETCH = [
  'fetch',
  '--no-tags',
  '--no-write-fetch-head',
  '--no-recurse-submodules',
  '--no-auto-gc',
  '--no-prune',
];

/** The remotes of the person's repository, reached with their own settings. */
export class Remotes {
  readonly #git: SimpleGit;

  constructor(git: SimpleGit) {
    this.#git = git;
  }

  /** The remote that the branch follows, or else `origin`. Null when there is neither. */
  async followedBy(branch: string): Promise<Remote | null> {
    return this.#remote((await this.#setting(`branch.${branch}.remote`)) || 'origin');
  }

  /** Where branches on top of this one are pushed, which is another remote for whoever works in a fork. */
  async forPushing(branch: string): Promise<Remote | null> {
    const followed = await this.followedBy(branch);
    const chosen = (await this.#setting(`branch.${branch}.pushRemote`)) || (await this.#setting('remote.pushDefault'));
    return (await this.#remote(chosen || (followed?.name === 'upstream' ? 'origin' : ''))) ?? followed;
  }

  /** The commit of each branch that the remote has, of those that are named. */
  async headsOf({ name, url }: Remote, branches: readonly string[]): Promise<Map<string, string>> {
    const patterns = branches.map((branch) => `refs/heads/${branch}`);
    const listing = await this.#git.raw(['ls-remote', '--heads', '--', url, ...patterns]).catch((cause) => {
      throw new PilotError(
        `${name} could not be read: ${messageOf(cause).trim()}`,
        `Check that \`git fetch ${name}\` works.`,
        { cause },
      );
    });
    return new Map(
      [...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, commit = '', branch = '']) => [branch, commit]),
    );
  }

  /** Copies a remote's ref into the hub, unless that has the commit already. Returns the commit that it then has. */
  async fetchToHub(hub: Hub, { url }: Remote, ref: string, commit: string): Promise<string> {
    if ((await hub.resolve(`${commit}^{commit}`)) !== null) return commit;
    const hubRef = `refs/pilot/fetched/${commit}`;
    await this.#git.raw([`--git-dir=${hub.git.dir}`, ...FETCH, '--update-shallow', '--', url, `+${ref}:${hubRef}`]);
    return hub.git.text(['rev-parse', hubRef]);
  }

  async #remote(name: string): Promise<Remote | null> {
    const url = name === '' ? '' : await this.#git.raw(['remote', 'get-url', '--', name]).catch(orElse(''));
    return url === '' ? null : { name, url: url.trim(), writtenUrl: await this.#setting(`remote.${name}.url`) };
  }

  async #setting(key: string): Promise<string> {
    return (await this.#git.raw(['config', '--default=', key])).trim();
  }
}
