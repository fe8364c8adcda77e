import { createHash } from 'node:crypto';

const TAG = 'standing-instructions';

/** Matches the opening tag, in JavaScript and in `grep -E` alike. */
export const OPENING_TAG = `<${TAG}-[0-9a-f]{12}>`;

const TAGGED = new RegExp(`(?:^|\\n)<(${TAG}-[0-9a-f]{12})>\\n(.*?)\\n</\\1>`, 's');

/** The tag holds a digest, so a transcript shows which system prompt came last, and the text cannot close it. */
export function openingTagOf(systemPrompt: string): string {
  return `<${TAG}-${createHash('sha256').update(systemPrompt).digest('hex').slice(0, 12)}>`;
}

/** A system prompt as the model gets it, set off from the CLI's own instructions. It has what is before `start` already. */
export function tagged(systemPrompt: string, start = 0): string {
  const opening = openingTagOf(systemPrompt);
  // A text that was cut within a character has half a surrogate pair, which TOML cannot hold.
  const text = Buffer.from(systemPrompt.slice(start)).toString();
  return `${opening}\n${text}\n${opening.replace('<', '</')}`;
}

/** The system prompt that a message to the model holds, if any. */
export function systemPromptIn(text: string): string | undefined {
  return TAGGED.exec(text)?.[2];
}
