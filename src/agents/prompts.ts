import { readFileSync } from 'node:fs';
import Mustache from 'mustache';
import type { PromptName } from '../config/config.js';
import { InputError, messageOf } from '../support/errors.js';
import { shippedPath } from '../support/shipped.js';

const PARTS = ['task', 'guidance', 'news', 'rules', 'sandbox', 'failures', 'tried', 'change'];

export interface Prompts {
  prompt: string;
  /** What the template's `{{#standing}}` sections hold. The CLIs keep it when they compact a conversation. */
  systemPrompt: string;
}

/** Fills in a step's prompt. Values are inserted once and as they are, so text in them is never read as a template. */
export function renderPrompt(name: PromptName | 'resume', replacements: Record<string, string>, view: object): Prompts {
  const parts = Object.fromEntries(PARTS.map((part) => [part, shipped(part)]));
  const sections: string[] = [];
  const standing = (template: string, render: (template: string) => string): string => {
    sections.push(render(template).trim());
    return '';
  };
  const values = { ...view, standing: (): typeof standing => standing };
  const prompt = Mustache.render(replacements[name] ?? shipped(name), values, parts, { escape: String });
  return { prompt, systemPrompt: sections.join('\n\n') };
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
