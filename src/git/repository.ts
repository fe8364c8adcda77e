import { existsSync, writeFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type SimpleGit, simpleGit } from 'simple-git';
import type { Point } from '../core/format/records.js';
import { orElse } from '../support/debug.js';
import type { Environment } from '../support/environment.js';
import { messageOf, PilotError } from '../support/errors.js';
import { readText } from '../support/files.js';
import { complaintOf, Git } from './git.js';
import type { Hub, Identity } from './hub.js';
import { deliverObjects, holdsLfs, storageOf } from './linked/lfs.js';
import { gatherLinked, type Lack, lackError } from './linked/linked-content.js';
import { type GitConfig, noCommit, vetRepository } from './refusals.js';
import { FETCH, Remotes } from './remotes.js';

/** The person's own repository. pilot reads it, adds branches to it, and leaves its checkout alone. */
export class Repository {
  readonly root: string;
  readonly gitDir: string;
  readonly #env: Environment;
  readonly #git: SimpleGit;
  /** For objects, since it never fetches those that a partial clone lacks. */
  readonly offline: Git;
  readonly remotes: Remotes;

  private constructor(root: string, gitDir: string, env: Environment) {
    this.root = root;
    this.gitDir = gitDir;
    this.#env = env;
    this.#git = personsGit(root);
    this.offline = new Git(gitDir, env);
    this.remotes = new Remotes(this.#git);
  }

  static async around(dir: string, env: Environment): Promise<Repository> {
    try {
      const places = await personsGit(dir).revparse(['--show-toplevel', '--absolute-git-dir']);
      const [root = '', gitDir = ''] = places.split('\n');
      return new Repository(root, gitDir, env);
    } catch (cause) {
      throw new PilotError(
        `git finds no repository to work in here: ${messageOf(cause).trim()}`,
        "Run pilot inside your project's git repository, or make one with `git init`.",
        { cause },
      );
    }
  }

  /** Throws when pilot cannot work with this repository, and otherwise returns what to warn of. */
  vet(config: GitConfig): Promise<string[]> {
    return vetRepository(this.offline, { root: this.root, env: this.#env }, config);
  }

  /** The regular files of the last commit. */
  async committedFiles(): Promise<string[]> {
    const listing = await this.#git.raw(['ls-tree', '-r', '-z', 'HEAD']).catch(() => {
      throw noCommit();
    });
    return [...listing.matchAll(/(?<=^|\0)100\d+ \w+ \w+\t([^\0]+)/g)].map(([, path = '']) => path);
  }

  /** `HEAD` when no branch is checked out. */
  async currentBranch(): Promise<string> {
    return (await this.#git.raw(['branch', '--show-current'])).trim() || 'HEAD';
  }

  /** Each branch's commit, by name. */
  async branches(): Promise<Map<string, string>> {
    const listing = await this.offline.text([
      'for-each-ref',
      '--format=%(refname:lstrip=2) %(objectname)',
      'refs/heads',
    ]);
    return new Map([...listing.matchAll(/^(.+) (\w+)$/gm)].map(([, name = '', commit = '']) => [name, commit]));
  }

  async identity(): Promise<Identity> {
    const ident = await this.#git.raw(['var', 'GIT_AUTHOR_IDENT']).catch(orElse(''));
    const [, name, email] = /^(.+) <(.+)>/.exec(ident) ?? [];
    if (name !== undefined && email !== undefined) return { name, email };
    throw new PilotError(
      'pilot commits in your name, but git does not know it.',
      'Run `git config --global user.name NAME` and `git config --global user.email ADDRESS`.',
    );
  }

  /** Tracked files that differ from HEAD. */
  async uncommittedPaths(): Promise<string[]> {
    const listing = await this.#inCheckout('status', '--porcelain', '-z', '--no-renames', '--untracked-files=no');
    return listing.split('\0').flatMap((entry) => (entry === '' ? [] : entry.slice(3)));
  }

  /** Whether the file is tracked and as HEAD has it, so that any edit would show as a change. */
  async isClean(path: string): Promise<boolean> {
    const tracked = await this.#inCheckout('ls-files', '--', path).catch(orElse(''));
    return tracked !== '' && (await this.#inCheckout('status', '--porcelain', '--', path)) === '';
  }

  /** For questions that often have no answer, after which simple-git sleeps for 50 ms. */
  #inCheckout(command: string, ...args: string[]): Promise<string> {
    // check-ignore reads its paths literally, and refuses to be told so.
    const env = { GIT_WORK_TREE: this.root, ...(command === 'check-ignore' ? { GIT_LITERAL_PATHSPECS: '0' } : {}) };
    return this.offline.text(['-C', this.root, '--no-optional-locks', command, ...args], {
      env,
      withPersonsConfig: true,
    });
  }

  /** Copies a branch into the hub, from here or from `upstream`, with all that sandboxes need. Returns its commit. */
  async sendToHub(hub: Hub, branch: string, hubRef: string, upstream: string | null = null): Promise<string> {
    const commit = await this.sendCommits(hub, branch, hubRef, upstream);
    await this.fillHub(hub, commit);
    return commit;
  }

  /** Copies a branch's commits alone, and returns the last. */
  async sendCommits(hub: Hub, branch: string, hubRef: string, upstream: string | null = null): Promise<string> {
    const refspec = `+${branch === 'HEAD' ? branch : `refs/heads/${branch}`}:${hubRef}`;
    const fetch = [...FETCH, '--update-shallow'];
    try {
      if (upstream !== null) await this.#git.raw([`--git-dir=${hub.git.dir}`, ...fetch, '--', upstream, refspec]);
      else {
        const fromHere = (...flags: string[]): Promise<string> =>
          hub.git.text([...fetch, ...flags, '--', this.root, refspec], { withPersonsConfig: true });
        await fromHere().catch(async (error) => {
          // A partial clone lacks the files of older commits, so the history is cut at the newest.
          if (!(await this.#isPartial())) throw error;
          await fromHere('--depth=1');
        });
      }
    } catch (cause) {
      throw new PilotError(
        `pilot could not read ${branch} from ${upstream === null ? 'this repository' : 'hub.upstream'}: ${(complaintOf(cause) || messageOf(cause)).trim()}`,
        'The branch must exist and have a commit. Commit your project, or correct base_branch and hub.upstream.',
        { cause },
      );
    }
    return hub.git.text(['rev-parse', hubRef]);
  }

  /** Gives the hub the person's ignore patterns, and what its `commit` links to. Throws when some of that is not here. */
  async fillHub(hub: Hub, commit: string): Promise<void> {
    const [lacks] = await Promise.all([
      this.sendLinked(hub, commit),
      this.#excludes().then((text) => hub.setExcludes(text)),
    ]);
    if (lacks.length > 0) throw lackError(lacks, commit === (await this.#git.revparse(['HEAD']).catch(orElse(''))));
  }

  /** Copies the submodules and LFS objects of one of the hub's commits, and returns those that are not here. */
  sendLinked(hub: Hub, commit: string): Promise<Lack[]> {
    return gatherLinked(hub.git, commit, { root: this.root, env: this.#env, without: hub.without, hub });
  }

  async #isPartial(): Promise<boolean> {
    const keys = String.raw`^(remote\..*\.promisor|extensions\.partialclone)$`;
    return (await this.offline.text(['config', '--get-regexp', keys]).catch(orElse(''))) !== '';
  }

  /** The global ignore file and then `info/exclude`, since a later pattern wins. */
  async #excludes(): Promise<string> {
    const { XDG_CONFIG_HOME, HOME = '' } = this.#env;
    const usual = join(XDG_CONFIG_HOME || join(HOME, '.config'), 'git/ignore');
    const paths = await Promise.all([
      this.offline.text(['config', '--type=path', `--default=${usual}`, 'core.excludesFile'], {
        withPersonsConfig: true,
      }),
      this.offline.text(['rev-parse', '--path-format=absolute', '--git-path', 'info/exclude']),
    ]);
    const texts = await Promise.all(paths.map((path) => readText(resolve(this.root, path)).catch(orElse(null))));
    const lines = texts.flatMap((text) => text?.replace(/^\uFEFF/, '').split(/\r?\n/) ?? []);
    return lines.filter((line) => /^[^#\0][^\0]*$/.test(line)).join('\n');
  }

  /**
   * Puts the hub's branch here, in place of one of `ours` if the branch stands there. False when it stands elsewhere or
   * is checked out, and so is left alone.
   */
  async placeBranch(hub: Hub, point: Point, ours: readonly string[]): Promise<{ isPlaced: boolean; keptAs?: string }> {
    const { branch, commit } = point;
    const existing = (await this.branches()).get(branch);
    if (existing === commit) return { isPlaced: true };
    const isOurs =
      existing === undefined || ours.includes(existing) || existing === (await hub.resolve(`refs/heads/${branch}`));
    if (!isOurs) return { isPlaced: false };
    const keptAs = existing && (await this.keepTip({ branch, commit: existing }));
    await hub.setRef(`refs/heads/${branch}`, commit);
    try {
      await this.#receive(hub, point, keptAs !== undefined);
    } catch (error) {
      if ((await this.#checkedOut()).includes(branch)) return { isPlaced: false };
      throw error;
    }
    return { isPlaced: true, keptAs };
  }

  /** LFS objects come first, so that no branch ever points to content that is not there. */
  async #receive(hub: Hub, { branch, commit }: Point, isForced: boolean): Promise<void> {
    if (holdsLfs(hub))
      await deliverObjects(hub, await storageOf(this.offline), commit, [...(await this.branches()).values()]);
    const refspec = `${isForced ? '+' : ''}refs/heads/${branch}:refs/heads/${branch}`;
    // The person's `git gc` may hold a ref's lock for a moment, or prune what has just arrived.
    for (const pause of [...FETCH_PAUSES, null]) {
      try {
        return void (await this.#git.raw([...FETCH, '--', hub.git.dir, refspec]));
      } catch (error) {
        if (pause === null || (await this.#checkedOut()).includes(branch)) throw error;
        await sleep(pause);
      }
    }
  }

  /** Holds a branch's commit under a ref that nothing moves, and returns that. */
  async keepTip({ branch, commit }: Point): Promise<string> {
    const ref = `refs/pilot/replaced/${branch}/${commit.slice(0, 8)}`;
    await this.#git.raw(['update-ref', ref, commit]);
    return ref;
  }

  async #checkedOut(): Promise<string[]> {
    return (await this.#git.raw(['worktree', 'list', '--porcelain'])).match(/(?<=^branch refs\/heads\/).+/gm) ?? [];
  }

  /** False when the branch has moved or is checked out somewhere, and so stays. */
  async removeBranch({ branch, commit }: Point): Promise<boolean> {
    if ((await this.branches()).get(branch) !== commit) return false;
    return this.#git.raw(['branch', '--delete', '--force', '--', branch]).then(() => true, orElse(false));
  }

  /** Makes a folder of pilot's that git does not show. One that holds tracked files is the person's to manage. */
  async makeOwnFolder(folder: string): Promise<void> {
    const ignoreFile = join(this.root, folder, '.gitignore');
    await mkdir(join(this.root, folder), { recursive: true });
    if (existsSync(ignoreFile)) return;
    const [tracked, isHidden] = await Promise.all([
      this.#inCheckout('ls-files', '--', folder),
      // It fails without a word for a path that is not ignored. It refuses one behind a link or in a submodule, which git
      // does not show either.
      this.#inCheckout('check-ignore', '--', `${folder}/file`).then(
        () => true,
        (error) => complaintOf(error) !== '',
      ),
    ]);
    // At once, since `git status` would list it while it is empty.
    if (tracked === '' && !isHidden) writeFileSync(ignoreFile, '*\n');
  }
}

const FETCH_PAUSES = [200, 1000, 3000];

/** The person's own settings apply, for their identity and their way to the upstream. Their hooks do not. */
function personsGit(baseDir: string): SimpleGit {
  return simpleGit({
    baseDir,
    config: ['core.hooksPath=/dev/null'],
    allowConfig: ['core.hooksPath'],
    allowEnvironment: [
      'GIT_CONFIG_GLOBAL',
      'GIT_CONFIG_SYSTEM',
      'GIT_CONFIG_NOSYSTEM',
      'GIT_AUTHOR_NAME',
      'GIT_AUTHOR_EMAIL',
      'GIT_SSH',
      'GIT_SSH_COMMAND',
      'GIT_ASKPASS',
      'GIT_SSL_CAINFO',
    ],
    unsafe: { allowUnsafeConfigPaths: true },
  });
}
