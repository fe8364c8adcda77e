import aws4 from 'aws4';
import { execa } from 'execa';
import { z } from 'zod';
import type { RoleConfig } from '../../config/config.js';
import { type Key, type KeySource, keyIn } from '../../sandbox/broker/keys.js';
import type { Environment } from '../../support/environment.js';
import { PilotError } from '../../support/errors.js';
import { parseJson } from '../../support/json.js';
import { oneLine } from '../../support/text.js';

const MINUTE = 60_000;
const RENEWED_BEFORE = 5 * MINUTE;
/** A bare token names no expiry, and a command may print one from its cache that has only minutes left. */
const ASSUMED_LIFE = 2 * MINUTE;
const TIME_LIMIT = MINUTE;

const secret = z.string().regex(/^[!-~]+$/);
const time = z.iso.datetime({ offset: true }).transform(Date.parse);

/** What AWS's `credential_process` prints. */
const awsSchema = z.object({
  AccessKeyId: secret,
  SecretAccessKey: secret,
  SessionToken: secret.nullish(),
  Expiration: time.nullish(),
});

/** What an OAuth server answers. */
const tokenSchema = z.object({ access_token: secret, expires_in: z.number().positive().optional() });

interface Issued {
  key: Key;
  /** Null when it names none. */
  expiresAt: number | null;
}

/** The credential that a role's `credential_command` prints. That runs on this machine, and again before each expiry. */
export class CommandKeys implements KeySource {
  /** All that it has printed. */
  readonly secrets = new Set<string>();
  readonly #role: RoleConfig;
  readonly #env: Environment;
  #held: (Issued & { renewAt: number }) | null = null;
  #renewing: Promise<Key> | null = null;

  constructor(role: RoleConfig, env: Environment) {
    this.#role = role;
    this.#env = env;
  }

  async current(): Promise<Key> {
    if (this.#held !== null && Date.now() < this.#held.renewAt) return this.#held.key;
    this.#renewing ??= this.#renew().finally(() => {
      this.#renewing = null;
    });
    return this.#renewing;
  }

  discard(key: Key): void {
    if (this.#held?.key === key) this.#held = null;
  }

  async #renew(): Promise<Key> {
    try {
      const issued = issuedIn(await this.#run(), this.#role);
      const life = issued.expiresAt === null ? null : issued.expiresAt - Date.now();
      const kept = life === null ? ASSUMED_LIFE : Math.max(life - RENEWED_BEFORE, life / 2);
      this.#held = { ...issued, renewAt: Date.now() + kept };
      for (const each of issued.key.secrets) this.secrets.add(each);
      return issued.key;
    } catch (error) {
      // The old one serves until it expires or is turned down, and the next call tries the command again.
      if (this.#held !== null && Date.now() < (this.#held.expiresAt ?? Number.POSITIVE_INFINITY)) return this.#held.key;
      throw error;
    }
  }

  async #run(): Promise<string> {
    const [program = '', ...args] = this.#role.credentialCommand ?? [];
    const options = { env: this.#env, extendEnv: false, stdin: 'ignore', timeout: TIME_LIMIT, reject: false } as const;
    const { failed, stdout, stderr, exitCode, timedOut, code } = await execa(program, args, options);
    if (!failed) return stdout.trim();
    const ending = timedOut
      ? 'took over a minute'
      : code
        ? `could not be started (${code})`
        : `exited with code ${exitCode}`;
    throw new PilotError(
      `The credential_command of ${this.#role.name} ${ending}. ${oneLine(stderr, 300)}`.trim(),
      'Check that it works in your terminal and asks nothing there. You may have to sign in to your cloud again.',
    );
  }
}

function issuedIn(output: string, { auth, region, name }: RoleConfig): Issued {
  const aws = auth === 'bedrock' ? awsSchema.safeParse(parseJson(output)).data : undefined;
  if (aws !== undefined) return { key: signingKey(aws, region ?? ''), expiresAt: aws.Expiration ?? null };
  const token = tokenSchema.safeParse(/^[{["]/.test(output) ? parseJson(output) : { access_token: output }).data;
  if (token !== undefined) {
    const expiresAt = token.expires_in === undefined ? null : Date.now() + token.expires_in * 1000;
    return { key: keyIn('authorization', token.access_token), expiresAt };
  }
  const json = auth === 'bedrock' ? 'AccessKeyId and SecretAccessKey' : 'access_token';
  // The output is not quoted, since it may hold a secret all the same.
  throw new PilotError(
    `The credential_command of ${name} printed no credential that pilot knows.`,
    `Have it print a token and nothing else, or JSON with ${json}.`,
  );
}

function signingKey({ AccessKeyId, SecretAccessKey, SessionToken }: z.infer<typeof awsSchema>, region: string): Key {
  const credentials = {
    accessKeyId: AccessKeyId,
    secretAccessKey: SecretAccessKey,
    sessionToken: SessionToken ?? undefined,
  };
  return {
    secrets: [AccessKeyId, SecretAccessKey, ...(SessionToken ? [SessionToken] : [])],
    headersFor({ host, pathname, search }, body): Record<string, string> {
      const headers = { 'content-type': 'application/json' };
      const call = { service: 'bedrock', region, method: 'POST', host, path: pathname + search, headers, body };
      const signed = Object.entries(aws4.sign(call, credentials).headers ?? {});
      return Object.fromEntries(signed.map(([header, value]) => [header.toLowerCase(), String(value)]));
    },
  };
}
