import { createInterface } from 'node:readline/promises';
import { orElse } from '../support/debug.js';

/** `unasked` is the answer when there is no terminal to ask on. */
export async function agrees(question: string, unasked: boolean): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return unasked;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`${question} [y/N] `).catch(orElse(''));
  terminal.close();
  return /^y/i.test(answer.trim());
}
