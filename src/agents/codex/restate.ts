import { Tail } from '../../support/tail.js';
import type { StoredConversation } from '../adapter.js';
import { OPENING_TAG, openingTagOf, tagged } from '../system-prompt.js';
import { searchTranscript } from './transcript.js';

const REPLACES = 'The standing instructions above replace all earlier ones.';

/**
 * A resumed Codex keeps its first developer instructions until it next compacts. So this gives the words that put
 * another system prompt in force, and none when the conversation has it already.
 */
export async function restate(systemPrompt: string, stored: StoredConversation): Promise<string> {
  const stdout = new Tail(200);
  const messages = '"type":"response_item".{0,200}"role":"(developer|user)"';
  await searchTranscript(stored, messages, `grep -oE '"text":"${OPENING_TAG}' | tail -n 1`, stdout);
  const isInForce = stdout.text === '' ? systemPrompt === '' : stdout.text.includes(openingTagOf(systemPrompt));
  return isInForce ? '' : `${tagged(systemPrompt)}\n${REPLACES}\n\n`;
}
