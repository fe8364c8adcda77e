import type { Message } from '../core/format/replies.js';
import type { Repository } from '../git/repository.js';
import { sendReply } from '../run/send-reply.js';
import { type LiveRun, lookAt } from '../store/live-run.js';
import { runsIn } from '../store/places.js';
import { orElse } from '../support/debug.js';
import { PilotError } from '../support/errors.js';
import { shellWord } from '../support/text.js';
import { findRun } from './find-run.js';
import { describeReplyStatus } from './views/status.js';

/** The named plan's run. With no name, it is the one that `fits`, or else the one that moved last. */
export async function liveRunOf(
  repository: Repository,
  plan: string | undefined,
  fits: (live: LiveRun) => boolean,
): Promise<LiveRun> {
  const all =
    plan === undefined ? await Promise.all(runsIn(repository).map((run) => lookAt(run).catch(orElse(null)))) : [];
  const fitting = all.filter((each) => each !== null).filter(fits);
  const likely = fitting.some(({ isRunning }) => isRunning) ? fitting.filter(({ isRunning }) => isRunning) : fitting;
  if (likely.length > 1) {
    const plans = likely.map(({ state }) => shellWord(state.planPath));
    throw new PilotError(
      'Several plans wait for an answer about that.',
      `Name the plan after the id: ${plans.join(' or ')}.`,
    );
  }
  const live = likely[0] ?? (await lookAt((await findRun(repository, plan)).run));
  if (live !== null) return live;
  throw new PilotError('That run has just been archived.', 'See `pilot status`.');
}

/** Gives the exit code: 1 if one of them is refused. */
export async function sendAndTell(
  repository: Repository,
  live: LiveRun,
  messages: readonly Message[],
): Promise<number> {
  let code = 0;
  for (const message of messages) {
    const reply = await sendReply(repository, live, message);
    const isRefused = reply.status === 'refused';
    process[isRefused ? 'stderr' : 'stdout'].write(
      `${describeReplyStatus(reply, live.state, repository.root, live.isRunning)}\n`,
    );
    code = Math.max(code, Number(isRefused));
  }
  return code;
}
