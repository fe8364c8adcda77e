import { answerTo, asksOf } from '../../publish/feedback.js';
import { publishedOf } from '../../publish/requests.js';
import { notePublished } from '../../store/published.js';
import { PilotError } from '../../support/errors.js';
import { counted } from '../../support/text.js';
import { findRun } from '../find-run.js';
import { connectRun, sayPassedOver } from '../forge/connection.js';
import { follow, hasStopped } from '../forge/following.js';
import { publishStack } from '../forge/publishing.js';
import { thisRepository } from '../locate.js';
import { keepAwake } from '../run/keep-awake.js';
import { describeEnd } from '../views/outcome.js';
import { say } from '../views/say.js';
import { table } from '../views/table.js';

/** Turns review comments and failed checks into amendments, runs them, pushes, and replies. */
export async function address(plan: string | undefined, { dryRun = false }: { dryRun?: boolean }): Promise<number> {
  const repository = await thisRepository();
  const found = await findRun(repository, plan);
  const { forge, trust, hub } = await connectRun(repository, found.state);
  const published = await publishedOf(found.state, forge);
  if (![...published.values()].some(({ request }) => request))
    throw new PilotError('This plan has no open pull request.', 'Open them with `pilot publish`.');
  notePublished(found.run);
  const asks = await asksOf(published, { state: found.state, hub, forge, trust });
  sayPassedOver(trust);
  if (asks.length === 0) {
    say('No comment or failed check is waiting for an answer.');
    return 0;
  }
  const rows = asks.map(({ request, label, amendment }) => [
    `${forge.sign}${request.number}`,
    amendment ? `amend ${amendment.task}` : 'taken up',
    label,
  ]);
  say(`${table(rows)}\n`);
  if (dryRun) return 0;

  const letSleep = keepAwake();
  const state = await follow(repository, found, { amended: asks.flatMap(({ amendment }) => amendment ?? []) }).finally(
    letSleep,
  );
  if (state.queue.length > 0 && hasStopped(state)) {
    say(
      `\n${await describeEnd(state, repository)}\n\nNothing was pushed. Once that is settled, give \`pilot address\` again.`,
    );
    return 2;
  }
  await publishStack(repository, found, { yes: true, onlyUpdates: true });
  const answers = asks.flatMap((ask) => [answerTo(ask, state) ?? []].flat().map((text) => ({ ask, text })));
  for (const { ask, text } of answers) await ask.reply(text);
  say(`Replied in ${counted(answers.length, 'place')}. Resolving a thread is left to whoever opened it.`);
  return 0;
}
