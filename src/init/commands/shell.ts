import type { Files } from '../files.js';

/** One simple command of a shell script. */
export interface ShellCommand {
  /** The `NAME=value` words in front of it, as written. */
  assignments: string[];
  /** The rest as written, less its output redirections. Empty for a bare assignment. */
  text: string;
  /** It always runs, on no other command's output, and its failure counts. So it can be run by itself. */
  standsAlone: boolean;
}

const SUBSTITUTION = /\$\(((?:[^()]|\([^()]*\))*)\)|`([^`]*)`/g;
const WORD = String.raw`(?:'[^']*'|"(?:\\.|[^"\\])*"|\$\{\{[^}]*\}\}|\$\((?:[^()]|\([^()]*\))*\)|\x60[^\x60]*\x60|\\.|[^\s;&|()<>'"\x60\\])+`;
const OUTPUT = String.raw`[\d&]?>>?(?:&[\d-]|[ \t]*${WORD})`;
const TOKEN = new RegExp(String.raw`#[^\n]*|${OUTPUT}|&&|\|\||[\n;|&()<]|${WORD}`, 'g');
const HERE_DOCUMENT = /<<-?[ \t]*['"]?(\w+)['"]?(.*)\n[\s\S]*?^\s*\1$/gm;
const SEPARATOR = /^(&&|\|\||[\n;|&()])$/;
const OPENS = /^(if|for|while|until|case|\{)$/;
const CLOSES = /^(fi|done|esac|\})$/;
const KEYWORD = /^(if|while|until|then|elif|else|do|!|\{|fi|done|esac|\}|export|exec|time)$/;

export interface Script {
  dir: string;
  text: string;
}

/** What a command stands for. */
interface Target {
  /** The script's or target's name, which says what it is for. */
  name?: string;
  scripts: Script[];
  /** The toolchain whose package manager runs the scripts, with the project's dependencies on PATH. */
  toolchain?: string;
}

/** Null when the command is not of this kind. */
export type ScriptResolver = (line: string, dir: string, files: Files) => Target | null;

/** The commands of a script, in order. This is enough of the shell's grammar to tell what a script calls. */
export function parseShell(script: string): ShellCommand[] {
  const source = script.replaceAll('\\\n', ' ').replace(HERE_DOCUMENT, '< $$HERE_DOCUMENT$2');
  const tokens = (source.match(TOKEN) ?? []).filter((token) => !/^(#|[\d&]?>)/.test(token));
  const commands: ShellCommand[] = [];
  let depth = 0;
  let isInBrackets = false;
  let before = '\n';
  let words: string[] = [];
  for (const [index, token] of [...tokens, '\n'].entries()) {
    if (!SEPARATOR.test(token)) {
      if (words.length === 0) depth += Number(OPENS.test(token)) - Number(CLOSES.test(token));
      if (words.length > 0 || !KEYWORD.test(token)) words.push(token);
      continue;
    }
    // A `case` pattern and a function's name end in a bracket too, but they are not commands.
    const isLabel = token === '(' || (token === ')' && !isInBrackets);
    if (token === '(' || token === ')') isInBrackets = token === '(';
    const mayFail = token === '&' || (token === '||' && tokens[index + 1] !== 'exit');
    const standsAlone = depth <= 0 && !mayFail && !isInBrackets && token !== ')' && !before.startsWith('|');
    if (words.length > 0 && !isLabel) commands.push(...commandsOf(words, standsAlone));
    if (words.length > 0 || token !== '\n' || before === ')') before = token;
    words = [];
  }
  return commands;
}

/** The words of a command line, without its quotes. */
export function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

/** Fills in `$NAME`, `${NAME}` and `${NAME:-default}`. One that has neither a value nor a default stays. */
export function expand(text: string, variables: Readonly<Record<string, string>>): string {
  return text.replace(/\$(?:(\w+)|\{(\w+)(?::?([-?])([^${}]*))?\})/g, (whole, bare, braced, operator, operand) => {
    const name: string = bare ?? braced;
    if (Object.hasOwn(variables, name)) return variables[name] ?? '';
    return operator === '-' ? operand : whole;
  });
}

/** `expand` for a command, whose meaning a value such as an address with `&` in it must not change. */
export function expandCommand(text: string, variables: Readonly<Record<string, string>>): string {
  const mapped = (change: (value: string) => string): Record<string, string> =>
    Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, change(value)]));
  return text.replace(/'[^']*'|"(?:\\.|[^"\\])*"|[^'"]+/g, (part) => {
    if (part.startsWith("'") || !part.includes('$')) return part;
    return expand(
      part,
      mapped((value) => value.replace(part.startsWith('"') ? /["`\\]/g : /["'`\\&;|<>()#]/g, '\\$&')),
    );
  });
}

function commandsOf(words: string[], standsAlone: boolean): ShellCommand[] {
  const inner = words
    .filter((word) => !word.startsWith("'"))
    .flatMap((word) => [...word.matchAll(SUBSTITUTION)])
    .flatMap(([, modern, old]) => parseShell(modern ?? old ?? ''))
    .map((command) => ({ ...command, standsAlone: false }));
  if (/^(for|case)$/.test(words[0] ?? '')) return inner;
  const start = words.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word));
  const assignments = start < 0 ? words : words.slice(0, start);
  return [...inner, { assignments, text: words.slice(assignments.length).join(' '), standsAlone }];
}
