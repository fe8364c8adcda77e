import { PilotError } from '../support/errors.js';
import { plain } from '../support/text.js';
import type { Forge, Places } from './forges/forge.js';
import { unlessHidden } from './forges/http.js';
import type { Trust } from './trust.js';

const LONGEST_GOAL = 50_000;

/** From `12`, `#12`, or the address of an issue of the target. */
export function issueNumberIn(typed: string, { target }: Places): number {
  const address = URL.canParse(typed) ? new URL(typed) : null;
  const home = new URL(`${target.site}/${target.path}/`);
  const isOwn =
    address?.hostname === home.hostname && address.pathname.toLowerCase().startsWith(home.pathname.toLowerCase());
  const digits = (
    isOwn ? /\/(?:issues|work_items)\/(\d{1,9})\/?$/.exec(address.pathname) : /^#?(\d{1,9})$/.exec(typed.trim())
  )?.[1];
  if (digits !== undefined) return Number(digits);
  throw new PilotError(
    `${plain(typed)} is not an issue of ${target.path}.`,
    'Give its number, as in `--issue 12`, or its address.',
  );
}

/** What trusted people have written in an issue, as the designer's goal. */
export async function goalOf(number: number, forge: Forge & Places, trust: Trust): Promise<string> {
  const issue = await forge.issue(number).catch(unlessHidden(null));
  if (issue === null)
    throw new PilotError(
      `${forge.target.path} has no issue ${number} that you can read.`,
      'Check the number, and your sign-in.',
    );
  if (issue.isRequest)
    throw new PilotError(
      `${number} is a pull request, and no issue.`,
      "Give an issue's number. `pilot address` answers reviews.",
    );
  const [opening] = issue.comments;
  const comments = await trust.sift(issue.comments);
  const texts = comments
    .map(({ id, author, body }) =>
      id === opening?.id ? `${issue.title}\n\n${body}` : body && `${author} adds:\n${body}`,
    )
    .filter(Boolean);
  if (texts.length === 0)
    throw new PilotError(
      `Issue ${number} is by ${opening?.author}, who cannot write to ${forge.target.path}, so no agent is given its text.`,
      'Read it, and say in a comment of your own what is to be done. Or add its author to publish.trusted.',
    );
  const goal = plain(texts.join('\n\n')).trim();
  if (goal.length <= LONGEST_GOAL) return goal;
  throw new PilotError(`Issue ${number} has over 50,000 characters.`, 'Sum it up with `pilot plan "GOAL"`.');
}
