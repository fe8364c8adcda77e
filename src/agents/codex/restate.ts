import { z } from 'zod';
import { parseJson } from '../../support/json.js';
import type { StoredConversation } from '../adapter.js';
import { lineSink } from '../lines.js';
import { OPENING_TAG, openingTagOf, systemPromptIn, tagged } from '../system-prompt.js';
import { searchTranscript } from './transcript.js';

const STATEMENTS = `"type":"response_item".{0,200}"role":"(developer|user)".*"text":"${OPENING_TAG}`;

const messageSchema = z.object({
  payload: z.object({ role: z.string(), content: z.array(z.object({ text: z.string().default('') })) }),
});

/** A message that opens with a system prompt. */
interface Statement {
  role: string;
  text: string;
}

/**
 * A resumed Codex keeps its first developer instructions until it next compacts. So this gives the words that put
 * another system prompt in force, and none when the conversation has it already.
 */
export async function restate(systemPrompt: string, stored: StoredConversation): Promise<string> {
  const last = await lastStatement(stored);
  if (last === undefined ? systemPrompt === '' : last.text.startsWith(openingTagOf(systemPrompt))) return '';
  // A compaction may shorten a user's message, so only the developer's can be built on.
  const parting = last?.role === 'developer' ? partingOf(systemPromptIn(last.text) ?? '', systemPrompt) : undefined;
  const replaced = parting
    ? `the earlier ones from the heading "${parting[0]}" on. What comes before that heading still holds`
    : 'all earlier ones';
  return `${tagged(systemPrompt, parting?.index)}\nThe standing instructions above replace ${replaced}.\n\n`;
}

async function lastStatement(stored: StoredConversation): Promise<Statement | undefined> {
  let last: Statement | undefined;
  const stdout = lineSink((line) => {
    const { role = '', content = [] } = messageSchema.safeParse(parseJson(line)).data?.payload ?? {};
    const text = content.findLast((part) => new RegExp(`^${OPENING_TAG}`).test(part.text))?.text;
    if (text !== undefined) last = { role, text };
  });
  await searchTranscript(stored, STATEMENTS, 'tail -n 1', stdout);
  return last;
}

/** The last heading of `earlier` up to which the two are the same, and which its words alone identify. */
function partingOf(earlier: string, next: string): RegExpExecArray | undefined {
  return [...earlier.matchAll(/(?<=\n)## .+/g)].findLast(
    ({ 0: heading, index }) =>
      next.startsWith(`${earlier.slice(0, index)}## `) && earlier.indexOf(heading) === earlier.lastIndexOf(heading),
  );
}
