import { ExecaError, execa } from 'execa';
import { z } from 'zod';
import type { Environment } from '../support/environment.js';
import { hasCode, PilotError } from '../support/errors.js';
import { parseJson } from '../support/json.js';

const pullRequestSchema = z.object({
  number: z.number(),
  url: z.string().default(''),
  state: z.string().toUpperCase().default('OPEN'),
  baseRefName: z.string().default(''),
  body: z.string().default(''),
  isCrossRepository: z.boolean().default(false),
});
export type PullRequest = z.infer<typeof pullRequestSchema>;

/** The person's remote and their `gh`, with their own settings and sign-ins. */
export class Forge {
  readonly #cwd: string;
  readonly #env: Environment;
  readonly remote: string;

  constructor(cwd: string, env: Environment, remote: string) {
    this.#cwd = cwd;
    this.#env = env;
    this.remote = remote;
  }

  /** The commit of each of these branches that the remote has. */
  async heads(branches: readonly string[]): Promise<Map<string, string>> {
    const listing = await this.#run('git', [
      'ls-remote',
      '--heads',
      '--',
      this.remote,
      ...branches.map((branch) => `refs/heads/${branch}`),
    ]);
    return new Map(
      [...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, commit = '', branch = '']) => [branch, commit]),
    );
  }

  /** All or none, and only while each branch stands where it was seen. The person's hooks do not run on agents' work. */
  async push(moves: readonly { branch: string; commit: string; seen: string | undefined }[]): Promise<void> {
    const leases = moves.map(({ branch, seen = '' }) => `--force-with-lease=refs/heads/${branch}:${seen}`);
    const refs = moves.map(({ branch, commit }) => `${commit}:refs/heads/${branch}`);
    await this.#run('git', [
      'push',
      '--atomic',
      '--no-verify',
      '--no-follow-tags',
      ...leases,
      '--',
      this.remote,
      ...refs,
    ]);
  }

  /** Uploads the LFS objects of these commits, as the hook that `push` skips would. */
  async pushLfs(moves: readonly { branch: string; commit: string }[]): Promise<void> {
    const refs = moves.map(
      ({ branch, commit }) => `refs/heads/${branch} ${commit} refs/heads/${branch} ${'0'.repeat(40)}\n`,
    );
    await this.#run('git', ['lfs', 'pre-push', this.remote], refs.join(''));
  }

  /** An open one if there is one, and otherwise the latest. */
  async pullRequestFor(branch: string): Promise<PullRequest | undefined> {
    const fields = Object.keys(pullRequestSchema.shape).join(',');
    const output = await this.#run('gh', ['pr', 'list', '--head', branch, '--state', 'all', '--json', fields]);
    const found = z
      .array(pullRequestSchema)
      .safeParse(parseJson(output))
      .data?.filter((each) => !each.isCrossRepository);
    if (found === undefined)
      throw new PilotError('gh did not list the pull requests as JSON.', 'Update gh, and try again.');
    return found.find(({ state }) => state === 'OPEN') ?? found[0];
  }

  /** Returns its address. */
  open(branch: string, base: string, title: string, body: string): Promise<string> {
    return this.#run(
      'gh',
      ['pr', 'create', '--head', branch, '--base', base, '--title', title, '--body-file', '-'],
      body,
    );
  }

  async update({ number }: PullRequest, base: string, body: string): Promise<void> {
    await this.#run('gh', ['pr', 'edit', String(number), '--base', base, '--body-file', '-'], body);
  }

  async #run(program: 'git' | 'gh', args: readonly string[], input = ''): Promise<string> {
    try {
      return (await execa(program, args, { cwd: this.#cwd, env: this.#env, extendEnv: false, input })).stdout;
    } catch (error) {
      if (hasCode(error, 'ENOENT'))
        throw new PilotError(`${program} is not installed.`, 'Install the GitHub CLI, and run `gh auth login`.');
      if (!(error instanceof ExecaError)) throw error;
      const name = [program, ...args.slice(0, program === 'gh' ? 2 : 1)].join(' ');
      throw new PilotError(
        `\`${name}\` failed: ${error.stderr || error.shortMessage}`,
        'Mend that, and publish again. Nothing is opened twice.',
      );
    }
  }
}
