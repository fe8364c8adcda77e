import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { ExecaError, execa } from 'execa';
import type { Environment } from '../support/environment.js';

export interface GitOptions {
  input?: string | Buffer | Readable;
  env?: Record<string, string>;
  /** A file that takes the output, which may be too large to hold. */
  appendTo?: string;
  /** Lets git read the person's global and system settings. Never for a command that handles an agent's files. */
  withPersonsConfig?: boolean;
}

const ANSWERS_KEPT = 24;
const CONFIG_VARIABLES = [
  'HOME',
  'XDG_CONFIG_HOME',
  'GIT_CONFIG_GLOBAL',
  'GIT_CONFIG_SYSTEM',
  'GIT_CONFIG_NOSYSTEM',
  'SUDO_UID',
];

/** Git on one repository, deaf to the person's settings, so that no hook, filter or driver meets agent content. */
export class Git {
  readonly dir: string;
  readonly #env: Record<string, string | undefined>;
  readonly #personsConfig: Record<string, string | undefined>;
  readonly #answers = new Map<string, Promise<Buffer>>();

  constructor(dir: string, env: Environment) {
    this.dir = resolve(dir);
    this.#env = {
      PATH: env.PATH,
      LC_ALL: 'C',
      GIT_DIR: this.dir,
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_TERMINAL_PROMPT: '0',
      GIT_LITERAL_PATHSPECS: '1',
      GIT_NO_REPLACE_OBJECTS: '1',
      // A partial clone would fetch what it lacks from its remote. The second stops a git that is too old for the first.
      GIT_NO_LAZY_FETCH: '1',
      GIT_ALLOW_PROTOCOL: 'file',
    };
    this.#personsConfig = Object.fromEntries(CONFIG_VARIABLES.map((name) => [name, env[name]]));
  }

  async bytes(args: readonly string[], { input, env, appendTo, withPersonsConfig }: GitOptions = {}): Promise<Buffer> {
    const { stdout } = await execa('git', [...SETTINGS, ...args], {
      env: { ...this.#env, ...(withPersonsConfig ? this.#personsConfig : {}), ...env },
      extendEnv: false,
      // In a subfolder of the working tree, git would take paths as relative to that.
      cwd: dirname(this.dir),
      encoding: 'buffer',
      stripFinalNewline: false,
      ...(appendTo === undefined ? {} : { stdout: { file: appendTo, append: true }, buffer: { stdout: false } }),
      ...(input === undefined ? { stdin: 'ignore' } : { input }),
    });
    return stdout instanceof Uint8Array
      ? Buffer.from(stdout.buffer, stdout.byteOffset, stdout.byteLength)
      : Buffer.alloc(0);
  }

  /** For a question about objects named by their ids, whose answer cannot change. A task asks the same few many times. */
  remembered(args: readonly string[]): Promise<Buffer> {
    const key = args.join('\0');
    const answer = this.#answers.get(key) ?? this.bytes(args);
    this.#answers.delete(key);
    this.#answers.set(key, answer);
    answer.catch(() => this.#answers.delete(key));
    for (const oldest of [...this.#answers.keys()].slice(0, -ANSWERS_KEPT)) this.#answers.delete(oldest);
    return answer;
  }

  /** The answer that `remembered` holds, if it does. */
  recalled(args: readonly string[]): Promise<Buffer> | undefined {
    return this.#answers.has(args.join('\0')) ? this.remembered(args) : undefined;
  }

  /** The output without its final line break. */
  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }
}

/** What a git that failed said on stderr. Empty for any other error. */
export function complaintOf(error: unknown): string {
  return error instanceof ExecaError ? Buffer.from(error.stderr ?? '').toString() : '';
}

/** Gives `use` the path of a file that does not exist yet, in a new folder that starts with `prefix` and is then removed. */
export async function withScratchFile<T>(
  use: (path: string) => Promise<T>,
  prefix = join(tmpdir(), 'pilot-'),
): Promise<T> {
  const dir = await mkdtemp(prefix);
  try {
    return await use(join(dir, 'file'));
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

// The journal names objects and refs, so they must reach the disk before it does.
const SETTINGS = ['core.hooksPath=/dev/null', 'core.fsync=committed', 'gc.auto=0', 'maintenance.auto=false'].flatMap(
  (setting) => ['-c', setting],
);
