import { PassThrough, type Writable } from 'node:stream';
import { isDeepStrictEqual } from 'node:util';
import type { RoleConfig } from '../config/config.js';
import { newPlaceholder } from '../sandbox/broker/model-route.js';
import { programOf } from '../sandbox/packages.js';
import { OutputCopy } from '../sandbox/relay/streams.js';
import { type Command, type Exit, inputOf, type Sandbox } from '../sandbox/sandbox.js';
import { swallow } from '../support/debug.js';
import { equip } from './abilities/abilities.js';
import { brokeredAccess } from './access.js';
import type { EarlyStart, Launch } from './adapter.js';
import { adapters } from './adapters.js';
import { resetAgentHome } from './agent-home.js';
import type { Credential } from './credentials.js';
import { type CallOutline, launchOf } from './launch.js';

/** Room for what a CLI logs while it starts. Beyond it, the CLI is held up until its call begins. */
const HELD_OUTPUT_BYTES = 2 ** 20;
const SETTLING_TIME_LIMIT = 10_000;

/**
 * A call that is made ready before it is due: the CLI's home is set up, and a CLI that can wait for its prompt is started.
 * It can spend nothing meanwhile, since the broker learns its placeholder only when the attempt begins.
 */
export class Standby {
  readonly placeholder: string;
  readonly homeEnv: Record<string, string>;
  readonly cli: WaitingCli | null;
  readonly #foreseen: object;

  private constructor(placeholder: string, homeEnv: Standby['homeEnv'], cli: WaitingCli | null, foreseen: object) {
    this.placeholder = placeholder;
    this.homeEnv = homeEnv;
    this.cli = cli;
    this.#foreseen = foreseen;
  }

  /**
   * Not for a role that needs more before its attempt than it may have: a sign-in, whose home others share, a way to the
   * vendor or to MCP servers, or files out of the clone.
   */
  static isPossible({ tool, runner, mcp, browser }: RoleConfig, credential: Credential['kind']): boolean {
    const isBrokered = runner === null && credential !== 'login' && credential !== 'token';
    return isBrokered && mcp.length === 0 && !browser && !adapters[tool].readsClone;
  }

  static async for(call: CallOutline, credential: Credential['kind']): Promise<Standby> {
    const { sandbox, role, topic } = call;
    const { home, earlyStart, settleIn } = adapters[role.tool];
    const placeholder = newPlaceholder();
    const access = brokeredAccess(role, credential, sandbox.gateway ?? '', placeholder);
    const launch = launchOf(call, '', access, equip(role, call.resources, sandbox));
    const homeEnv = await resetAgentHome(sandbox, home, launch.home, topic);
    const env = { ...launch.env, ...homeEnv };
    if (settleIn !== undefined) {
      const signal = AbortSignal.timeout(SETTLING_TIME_LIMIT);
      const { code } = await sandbox.run({ argv: [programOf(role), ...settleIn], env, signal });
      // It may have left something half built.
      if (code !== 0 || signal.aborted) await resetAgentHome(sandbox, home, launch.home, topic);
    }
    const cli = earlyStart && new WaitingCli(sandbox, launch.argv, env, earlyStart);
    return new Standby(placeholder, homeEnv, cli ?? null, essenceOf(launch, topic));
  }

  /** Whether this is the very call that was foreseen. If not, nothing of the standby runs any more. */
  async serves(launch: Launch, topic: string | null): Promise<boolean> {
    if (!this.cli?.hasEnded && isDeepStrictEqual(essenceOf(launch, topic), this.#foreseen)) return true;
    await this.dismiss();
    return false;
  }

  async dismiss(): Promise<void> {
    await this.cli?.end();
  }
}

function essenceOf({ argv, env, home }: Launch, topic: string | null): object {
  return { argv, env, home, topic };
}

/** A running CLI that has had no prompt. */
class WaitingCli {
  hasEnded = false;
  readonly #stdin = new PassThrough();
  readonly #stdout = new PassThrough({ highWaterMark: HELD_OUTPUT_BYTES });
  readonly #stderr = new PassThrough({ highWaterMark: HELD_OUTPUT_BYTES });
  readonly #stop = new AbortController();
  readonly #exit: Promise<Exit>;
  readonly #asInput: EarlyStart['asInput'];

  constructor(sandbox: Sandbox, argv: readonly string[], env: Command['env'], { flags, asInput }: EarlyStart) {
    this.#asInput = asInput;
    const streams = { stdin: this.#stdin, stdout: this.#stdout, stderr: this.#stderr };
    this.#exit = sandbox.run({ argv: [...argv, ...flags], env, ...streams, signal: this.#stop.signal }).finally(() => {
      this.hasEnded = true;
      this.#stdout.end();
      this.#stderr.end();
    });
    this.#exit.catch(swallow);
  }

  /** Does what `Sandbox.run` would for the same CLI with this prompt. The output starts with what it has printed so far. */
  async prompt(prompt: string, { stdout, stderr, signal }: Omit<Command, 'argv'>): Promise<Exit> {
    const stop = (): void => this.#stop.abort();
    const copy = (held: PassThrough, sink: Writable | undefined): Promise<number> =>
      new OutputCopy(held, sink, stop).done;
    const copies = [copy(this.#stdout, stdout), copy(this.#stderr, stderr)];
    signal?.addEventListener('abort', stop);
    if (signal?.aborted) stop();
    else inputOf({ stdin: this.#asInput(prompt) })?.pipe(this.#stdin);
    try {
      return await this.#exit;
    } finally {
      signal?.removeEventListener('abort', stop);
      await Promise.all(copies);
    }
  }

  async end(): Promise<void> {
    this.#stop.abort();
    this.#stdout.resume();
    this.#stderr.resume();
    await this.#exit.catch(swallow);
  }
}
