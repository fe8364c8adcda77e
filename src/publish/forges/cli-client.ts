import { tmpdir } from 'node:os';
import { execa } from 'execa';
import type { z } from 'zod';
import type { Environment } from '../../support/environment.js';
import { PilotError } from '../../support/errors.js';
import { oneLine } from '../../support/text.js';
import { type Answer, pages, type RetryContext, read, withRetries } from './http.js';

const TIME_LIMIT = 120_000;
const HEAD = /^HTTP\/\S+ (\d{3})[^\n]*\n((?:[^\r\n]+\r?\n)*)\r?\n/;

interface Options extends RetryContext {
  program: 'gh' | 'glab';
  host: string;
  env: Environment;
  /** Some answers fail under the status 200. */
  statusOf?(answer: Answer): number;
}

/** A forge's API through its official program, which has the person's sign-in and their settings for the host. */
export class CliClient {
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
  }

  call(method: string, path: string, body?: object, isReading = method === 'GET'): Promise<Answer> {
    return withRetries(() => this.#send(method, path, body), isReading, this.#options);
  }

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return read(schema, await this.call('GET', path));
  }

  list<T>(path: string, schema: z.ZodType<T[]>): Promise<T[]> {
    return pages(schema, (page) =>
      this.call('GET', `${path}${path.includes('?') ? '&' : '?'}per_page=100&page=${page}`),
    );
  }

  async #send(method: string, path: string, body: object | undefined): Promise<Answer> {
    const { program, host, env, name, signIn, statusOf } = this.#options;
    const withBody = body === undefined ? [] : ['--header', 'Content-Type: application/json', '--input', '-'];
    const args = ['api', '--hostname', host, '--include', '--method', method, ...withBody, path];
    // Outside the repository, so that it picks no remote of its own.
    const { stdout, stderr, code, shortMessage } = await execa(program, args, {
      cwd: tmpdir(),
      env: { ...env, NO_COLOR: '1', CLICOLOR_FORCE: '0', GH_FORCE_TTY: '' },
      extendEnv: false,
      input: body === undefined ? '' : JSON.stringify(body),
      timeout: TIME_LIMIT,
      reject: false,
    });
    if (code === 'ENOENT')
      throw new PilotError(
        `pilot reaches ${name} through ${program}, which is not installed.`,
        `Install it. ${signIn} \`pilot publish --push-only\` needs no ${program}.`,
      );
    const [head, status, lines = ''] = HEAD.exec(stdout) ?? [];
    if (head === undefined)
      throw new PilotError(
        `${program} could not reach ${host}: ${oneLine(stderr || shortMessage || '', 400)}`,
        `Check the network. ${signIn}`,
      );
    const named = [...lines.matchAll(/^([\w-]+): (.*?)\r?$/gm)].map(([, key = '', value = '']) => [
      key.toLowerCase(),
      value,
    ]);
    const answer = { status: Number(status), headers: Object.fromEntries(named), text: stdout.slice(head.length) };
    return { ...answer, status: statusOf?.(answer) ?? answer.status };
  }
}
