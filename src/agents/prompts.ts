import { readFileSync } from 'node:fs';
import Mustache from 'mustache';
import type { PromptName } from '../config/config.js';
import { InputError, messageOf } from '../support/errors.js';
import { shippedPath } from '../support/shipped.js';

const PARTS = [
  ...['project', 'guidance', 'sandbox', 'background', 'conduct'],
  ...['assignment', 'wishes', 'neighbours', 'brief', 'checks', 'work'],
  ...['task', 'rules', 'news', 'failures', 'tried', 'change', 'reply'],
];

export interface Prompts {
  prompt: string;
  /** What the template's `{{#standing}}` sections hold. The CLIs keep it when they compact a conversation. */
  systemPrompt: string;
}

type Section = (template: string, render: (template: string) => string) => string;

/**
 * Fills in a step's prompt. Values are inserted once and as they are, so text in them is never read as a template, and
 * nothing is trimmed. `once` is given the text of each `{{#once}}` section, and returns what stands in its place.
 */
export function renderPrompt(
  name: PromptName | 'resume' | 'review_form',
  replacements: Record<string, string>,
  view: object,
  once: (text: string) => string = String,
): Prompts {
  const standing: string[] = [];
  const onceSection: Section = (template, render) => once(render(template));
  const standingSection: Section = (template, render) => {
    standing.push(render(template.replace(/^\r?\n/, '')));
    return '';
  };
  const values = { ...view, once: (): Section => onceSection, standing: (): Section => standingSection };
  const part = (each: string): string | undefined => (PARTS.includes(each) ? shipped(each) : undefined);
  const prompt = Mustache.render(replacements[name] ?? shipped(name), values, part, { escape: String });
  return { prompt, systemPrompt: standing.filter((text) => text.trim() !== '').join('\n') };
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
