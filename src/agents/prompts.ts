import { readFileSync } from 'node:fs';
import Mustache from 'mustache';
import type { PromptName } from '../config/config.js';
import { InputError, messageOf } from '../support/errors.js';
import { shippedPath } from '../support/shipped.js';

const PARTS = ['task', 'guidance', 'news', 'rules'];

/** Fills in a step's prompt. Values are inserted once and as they are, so text in them is never read as a template. */
export function renderPrompt(name: PromptName, replacements: Record<string, string>, view: object): string {
  const parts = Object.fromEntries(PARTS.map((part) => [part, shipped(part)]));
  return Mustache.render(replacements[name] ?? shipped(name), view, parts, { escape: String });
}

export function checkPrompt(template: string, file: string): void {
  try {
    Mustache.parse(template);
  } catch (error) {
    throw new InputError([{ file, message: `${messageOf(error)}.`, fix: 'Close every {{tag}} and {{#section}}.' }]);
  }
}

function shipped(name: string): string {
  return readFileSync(shippedPath(`config/prompts/${name}.md`), 'utf8');
}
