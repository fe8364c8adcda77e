import { z } from 'zod';
import { inputOf } from '../input.js';
import type { RunRequest, RunResponse } from '../relay/protocol.js';
import { feed, OutputCopy } from '../relay/streams.js';
import type { Command, Exit } from '../sandbox.js';
import { type RelaySession, readReply } from './session.js';

const OutcomeReply: z.ZodType<RunResponse> = z.object({
  code: z.int().min(0).max(255),
  stdoutBytes: z.int().nonnegative(),
  stderrBytes: z.int().nonnegative(),
});

/** Far beyond the relay's own grace: only a relay that is frozen or taken over needs this long. */
const STOP_DEADLINE_MS = 60_000;

export async function runThroughRelay(session: RelaySession, mark: string, command: Command): Promise<Exit> {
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
