import { join } from 'node:path';
import { InputError } from '../support/errors.js';
import { readText } from '../support/files.js';

const CALL = /^\uFEFF?[/$]([a-z0-9][\w:-]*)(?:[ \t]+(.*))?(?:\r?\n|$)/i;
const FOLDERS = ['.claude/skills', '.agents/skills', '.codex/skills'];

/** Whether a prompt opens with `/name` or `$name`, as one that calls a skill does. */
export function callsSkill(prompt: string): boolean {
  return CALL.test(prompt);
}

/**
 * Puts the repository's skill in place of a call that opens a prompt template. The CLIs load no skill from a clone,
 * where one agent could rewrite it for the next. A skill that is elsewhere is left to the CLI, if that is a runner's.
 */
export async function withSkill(
  template: string,
  { root, file, hasRunners }: { root: string; file: string; hasRunners: boolean },
): Promise<string> {
  const [call, name = '', args = ''] = CALL.exec(template) ?? [];
  if (call === undefined) return template;
  for (const folder of FOLDERS) {
    const skill = await readText(join(root, folder, name, 'SKILL.md'));
    if (skill === null) continue;
    const body = skill.replace(/^\uFEFF?(?:---\r?\n.*?\n---\r?\n)?/s, '').trim();
    const parts = body.includes('$ARGUMENTS') ? body.split('$ARGUMENTS') : [`${body}\n\nArguments: `, ''];
    const place = `The files that these instructions name are in ${folder}/${name}.`;
    return `${place}\n\n${parts.map(asText).join(args)}\n${template.slice(call.length)}`;
  }
  if (hasRunners) return template.replace(/^\uFEFF/, '');
  const fix = `Put it in ${FOLDERS[0]}/${name}/SKILL.md.`;
  throw new InputError([{ file, line: 1, message: `This repository has no skill "${name}".`, fix }]);
}

/** Mustache has no escape, so each "{" of the skill's is written under other delimiters. */
function asText(text: string): string {
  return text.replace(/\{+/g, (braces) => `{{=<% %>=}}${braces}<%={{ }}=%>`);
}
