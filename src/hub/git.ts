import type { Readable } from 'node:stream';
import { execa } from 'execa';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface GitOptions {
  input?: string | Buffer | Readable;
  env?: Record<string, string>;
  /** A file that takes the output, which may be too large to hold. */
  appendTo?: string;
}

const ANSWERS_KEPT = 12;

/** Git on one repository, deaf to the person's settings, so that no hook, filter or driver meets agent content. */
export class Git {
  readonly dir: string;
  readonly #env: Record<string, string | undefined>;
  readonly #answers = new Map<string, Promise<Buffer>>();

  constructor(dir: string, env: Environment) {
    this.dir = dir;
    this.#env = {
      PATH: env.PATH,
      LC_ALL: 'C',
      GIT_DIR: dir,
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_TERMINAL_PROMPT: '0',
      GIT_LITERAL_PATHSPECS: '1',
      GIT_NO_REPLACE_OBJECTS: '1',
    };
  }

  async bytes(args: readonly string[], { input, env, appendTo }: GitOptions = {}): Promise<Buffer> {
    const { stdout } = await execa('git', [...SETTINGS, ...args], {
      env: { ...this.#env, ...env },
      extendEnv: false,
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

  /** The output without its final line break. */
  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }
}

// The journal names objects and refs, so they must reach the disk before it does.
const SETTINGS = ['core.hooksPath=/dev/null', 'core.fsync=committed', 'gc.auto=0', 'maintenance.auto=false'].flatMap(
  (setting) => ['-c', setting],
);
