import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { MARK_VARIABLE, type RunRequest, type RunResponse } from '../relay/protocol.js';
import { feed, OutputCopy } from '../relay/streams.js';
import {
  type Command,
  type Exit,
  inputOf,
  type Sandbox,
  type SandboxPaths,
  type SandboxSpec,
  type Terminal,
} from '../sandbox.js';
import { type Interactive, interactOnPipes, isTerminal } from '../terminal.js';
import { acceptConnections, type RelayLink, RelaySession, readReply } from './session.js';

/** What a runtime supplies to make a sandbox out of a started relay. */
interface StartedRelay {
  kind: Sandbox['kind'];
  paths: SandboxPaths;
  link: RelayLink;
  runOnTerminal(command: Interactive, terminal: Terminal): Promise<Exit>;
  /** Ends whatever the relay has not. The marks of all its commands start with the prefix. */
  tearDown(markPrefix: string): Promise<void>;
}

const Hello = z.object({ port: z.int().min(1).max(65_535) });
const START_DEADLINE_MS = 60_000;
const EXIT_DEADLINE_MS = 3000;

const OutcomeReply: z.ZodType<RunResponse> = z.object({
  code: z.int().min(0).max(255),
  stdoutBytes: z.int().nonnegative(),
  stderrBytes: z.int().nonnegative(),
});

/** Far beyond the relay's own grace: only a relay that is frozen or taken over needs this long. */
const STOP_DEADLINE_MS = 60_000;

export async function openRelaySandbox(relay: StartedRelay, spec: SandboxSpec): Promise<Sandbox> {
  const session = new RelaySession(relay.link);
  const markPrefix = `${randomUUID()}.`;
  let commandCount = 0;
  let closing: Promise<void> | undefined;
  const nextMark = (): string => `${markPrefix}${++commandCount}`;
  const shutDown = async (): Promise<void> => {
    session.end('it was closed');
    await Promise.race([relay.link.ended, sleep(EXIT_DEADLINE_MS, undefined, { ref: false })]);
    await relay.tearDown(markPrefix);
  };
  const close = (): Promise<void> => (closing ??= shutDown());

  const gateway = await handshake(session, relay.kind === 'host' ? [] : (spec.forwarded ?? [])).catch(async (error) => {
    await close();
    throw error;
  });
  acceptConnections(session, (connection) => spec.onConnection(connection));

  const run = (command: Command): Promise<Exit> =>
    runThroughRelay(session, nextMark(), { ...command, env: { ...networkEnv(gateway), ...command.env } });

  const interact = (command: Interactive, terminal: Terminal): Promise<Exit> => {
    if (!isTerminal(terminal)) return interactOnPipes(run, command, terminal);
    const mark = nextMark();
    const env = { ...networkEnv(gateway), ...command.env, [MARK_VARIABLE]: mark };
    return whileHeld(session, mark, () => relay.runOnTerminal({ argv: command.argv, env }, terminal));
  };

  return { kind: relay.kind, paths: relay.paths, gateway, run, interact, close };
}

async function handshake(session: RelaySession, forwarded: readonly string[]): Promise<string> {
  const deadline = setTimeout(() => session.end('its relay did not start'), START_DEADLINE_MS);
  try {
    const { port } = await session.guard(async () => readReply(session.get('hello'), Hello));
    for (const authority of forwarded)
      await session.guard(async () => readReply(session.get('forward', authority), z.object({})));
    return `http://127.0.0.1:${port}`;
  } finally {
    clearTimeout(deadline);
  }
}

async function whileHeld(session: RelaySession, mark: string, work: () => Promise<Exit>): Promise<Exit> {
  const hold = await session.guard(async () => {
    const stream = session.open('hold', mark);
    await once(stream, 'response');
    return stream;
  });
  try {
    return await work();
  } finally {
    await session.guard(async () => readReply(hold.end(), z.object({})));
  }
}

function networkEnv(gateway: string): Record<string, string> {
  const direct = 'localhost,127.0.0.1,::1';
  return {
    HTTPS_PROXY: gateway,
    https_proxy: gateway,
    HTTP_PROXY: gateway,
    http_proxy: gateway,
    NO_PROXY: direct,
    no_proxy: direct,
    // These look for a newer self unasked, which the report would list as a refused host.
    npm_config_update_notifier: 'false',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
  };
}

async function runThroughRelay(session: RelaySession, mark: string, command: Command): Promise<Exit> {
  let deadline: NodeJS.Timeout | undefined;
  let over = false;
  const stop = (): void => {
    if (over || deadline !== undefined || !session.isOpen) return;
    session.get('stop', mark).resume();
    deadline = setTimeout(() => session.end('a command could not be stopped'), STOP_DEADLINE_MS);
  };
  const input = inputOf(command);
  command.signal?.addEventListener('abort', stop);
  try {
    return await session.guard(async () => {
      const stdout = new OutputCopy(session.get('stdout', mark), command.stdout, stop);
      const stderr = new OutputCopy(session.get('stderr', mark), command.stderr, stop);
      const stdin = input && session.open('stdin', mark).resume();
      if (input && stdin) feed(input, stdin, stop);
      if (command.signal?.aborted) stop();

      const request: RunRequest = { argv: command.argv, env: command.env ?? {} };
      const outcome = await readReply(session.open('run', mark).end(JSON.stringify(request)), OutcomeReply);
      input?.unpipe(stdin);
      stdin?.end();
      if ((await stdout.done) !== outcome.stdoutBytes || (await stderr.done) !== outcome.stderrBytes) {
        throw new Error('output was lost');
      }
      return { code: outcome.code };
    });
  } finally {
    over = true;
    clearTimeout(deadline);
    command.signal?.removeEventListener('abort', stop);
    input?.destroy();
  }
}
