import { posix } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../support/errors.js';
import { withFix } from './issues.js';
import { compilePattern } from './patterns.js';

export const filledText = z
  .string()
  .refine((text) => text.trim() !== '', withFix('This text is blank.', 'Fill it in or remove it.'));

export const textList = z.array(filledText);

/** For a value that becomes an argument of git or the container engine. */
export const argumentText = filledText.refine(
  (text) => !text.startsWith('-'),
  withFix('A value that starts with "-" would be taken for an option.', 'Remove the dash.'),
);

export const slug = z
  .string()
  .refine(
    (text) => /^[a-z0-9][a-z0-9-]*$/.test(text),
    withFix('This is not a usable name.', 'Use lower-case letters, digits and inner hyphens, as in "my-app".'),
  );

export const branchPrefix = z
  .string()
  .refine(
    (text) => /^(?![-/.])[\p{L}\p{N}_./+-]{0,100}$/u.test(text) && !/\/[/.]|\.\.|\.lock\/|^refs\//.test(text),
    withFix('git takes no branch that starts so.', 'Use letters, digits, "-", "_" and "/", as in "feature/".'),
  );

export const runner = textList
  .refine((words) => words.length > 0, withFix('A runner needs a command.', 'Name one, or remove the key.'))
  .meta({ examples: [['docker', 'compose', 'run', '--rm', '-T', 'agent']] });

export const commandLine = z
  .array(z.string())
  .refine(([program = '']) => /^[^-\s]/.test(program), withFix('This names no program.', 'Put the program first.'));

const MEMORY = /^(\d{1,6}(?:\.\d+)?) ?([mg])(?:i?b)?$/i;
const MEBIBYTE = 2 ** 20;

export const memory = z
  .string()
  .refine(
    (text) => toBytes(text) >= MEBIBYTE,
    withFix('This is not an amount of memory.', 'Write a number and m or g, such as "512m" or "8g".'),
  )
  .meta({ examples: ['8g'] })
  .transform(toBytes);

export const plainUrl = z
  .string()
  .refine(
    (text) => /^https?:\/\/[^\s@?#]+$/i.test(text) && URL.canParse(text),
    withFix('This is not a plain http(s) URL.', 'Write it like "https://llm.example.com", with no login or query.'),
  );

export const absolutePath = z
  .string()
  .refine(
    (path) => path.startsWith('/') && tidy(path) === path,
    withFix('This is not a plain absolute path.', 'Start it with "/", and leave out "..", "//" and a final "/".'),
  );

export const repositoryPath = z
  .string()
  .refine(
    (path) => !/^(\/|~\/|[a-z]:|(\.\.?|\.git)(\/|$))|\\/i.test(tidy(path)),
    withFix('This is not a path inside the repository.', 'Write it from the root with "/", as in "docs/pilot".'),
  )
  .transform(tidy);

const glob = filledText
  .refine(
    (text) => /^(?:\\.|\[[^\]]+\]|[^\\[])*$/.test(text),
    withFix('This glob has an open "[" or a final backslash.', 'Close the bracket, or put a backslash before it.'),
  )
  .refine(
    (text) => !/^\/|\/$/.test(text),
    withFix('A glob that starts or ends with "/" matches no file.', 'For all of a folder, write "folder/**".'),
  )
  .refine(
    (text) => !/(?<!\\)\{[^{}]*,[^{}]*\}/.test(text),
    withFix('Globs have no {a,b} alternatives.', 'Write one glob for each.'),
  );

export const globList = z.array(glob).meta({ examples: [['src/**']] });

const pattern = filledText.superRefine((text, context) => {
  try {
    compilePattern(text);
  } catch (error) {
    const fix = 'Use RE2 syntax, which has no lookaround or backreferences, and a backslash before a literal bracket.';
    context.addIssue({ code: 'custom', ...withFix(`This pattern does not compile (${messageOf(error)}).`, fix) });
  }
});

export const patternList = z.array(pattern).meta({ examples: [['@ts-nocheck']] });

function tidy(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/, '');
}

export const variableName = z
  .string()
  .refine((text) => !looksLikeKey(text), {
    ...withFix(
      'This looks like a key itself, not the name of a variable.',
      'Export the key as, say, MY_API_KEY and write that name here. Replace the key if this file was shared.',
    ),
    abort: true,
  })
  .refine(
    (text) => /^[A-Za-z_]\w*$/.test(text),
    withFix('This is not the name of a variable.', 'Write the bare name, without "$", such as "MY_API_KEY".'),
  );

/** Names are short words joined by underscores. Keys have a vendor's prefix or a long run with digits in it. */
function looksLikeKey(text: string): boolean {
  return text.startsWith('sk-') || text.split('_').some((word) => word.length >= 20 && /\d/.test(word));
}

function toBytes(text: string): number {
  const [, count, unit] = MEMORY.exec(text) ?? [];
  return Math.round(Number(count) * MEBIBYTE * (unit?.toLowerCase() === 'g' ? 1024 : 1));
}
