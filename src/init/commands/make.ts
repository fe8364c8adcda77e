import { posix } from 'node:path';
import { type Files, folderAt } from '../files.js';
import { type Script, type ScriptResolver, wordsOf } from './shell.js';

interface Makefile {
  variables: Map<string, string>;
  rules: Map<string, { needs: string[]; recipe: string[] }>;
}

const NAMES = ['GNUmakefile', 'makefile', 'Makefile'];
const MAX_EXPANSIONS = 5;

/** `make TARGET` runs the targets that this one needs, and then its recipe. */
export const makeTargets: ScriptResolver = (line, from, files) => {
  if (!/^make( |$)/.test(line)) return null;
  const dir = folderAt(from, wordsOf(/ (?:-C ?|--directory[ =])(\S+)/.exec(line)?.[1] ?? '.')[0] ?? '.');
  const words = wordsOf(line.replace(/ (-C ?|--directory[ =])\S+| -j ?\d*/g, '')).slice(1);
  const settings = words.flatMap((word) => (/^\w+=/.test(word) ? word : []));
  const { variables, rules } = parseMakefile([...settings, makefileText(dir, files)].join('\n'));
  const named = words.filter((word) => !word.startsWith('-') && !settings.includes(word));
  const targets = named.length > 0 ? named : [...rules.keys()].filter((name) => !name.startsWith('.')).slice(0, 1);
  if (targets.length > 1) return { scripts: targets.map((target) => ({ dir, text: `make ${target}` })) };
  const rule = rules.get(targets[0] ?? '');
  if (rule === undefined) return null;
  const needs = wordsOf(substitute(rule.needs.join(' '), variables)).filter((name) => rules.has(name));
  // Each line of a recipe has a shell of its own.
  const scripts: Script[] = [
    ...needs.map((name) => `make ${name}`),
    ...rule.recipe.map((text) =>
      substitute(text, variables).replace(/^[@+\s]*(-(.*))?/, (_, ignored, rest) => (ignored ? `${rest} || true` : '')),
    ),
  ].map((text) => ({ dir, text }));
  return { name: targets[0], scripts };
};

export function hasMakeTarget(target: string, dir: string, files: Files): boolean {
  return parseMakefile(makefileText(dir, files)).rules.has(target);
}

function makefileText(dir: string, files: Files): string {
  const text = NAMES.map((name) => files.text(posix.join(dir, name))).find((each) => each !== '') ?? '';
  return text.replace(/^-?include +(\S+)$/gm, (_, path) => files.text(posix.join(dir, path)));
}

/** Conditionals are not followed: a variable keeps its first value, and a recipe has the lines of every branch. */
function parseMakefile(text: string): Makefile {
  const { variables, rules }: Makefile = { variables: new Map([['MAKE', 'make']]), rules: new Map() };
  let recipe: string[] = [];
  for (const line of text.replace(/\\\n\s*/g, ' ').split('\n')) {
    const [, name, value = ''] = /^(?:export +)? *(\w+)\s*[:?]*=\s*([^#]*)/.exec(line) ?? [];
    const [, targets, needs = '', inline] = /^([^\s:=#][^:=#]*)::?([^=#;]*)(?:;(.*)|#.*)?$/.exec(line) ?? [];
    if (line.startsWith('\t')) recipe.push(line.trim());
    else if (name !== undefined) variables.set(name, variables.get(name) ?? value.trim());
    else if (targets !== undefined) {
      recipe = inline === undefined ? [] : [inline];
      for (const target of wordsOf(targets)) {
        const earlier = rules.get(target);
        rules.set(target, {
          needs: [...(earlier?.needs ?? []), needs],
          recipe: earlier?.recipe.length ? earlier.recipe : recipe,
        });
      }
    }
  }
  return { variables, rules };
}

/** What a function such as `$(shell ...)` gives is not known, so it becomes a shell variable that has no value. */
function substitute(text: string, variables: Map<string, string>, depth = 0): string {
  return text.replace(/\$\$|\$[({](\w+)[)}]|\$\((?:[^()]|\([^()]*\))*\)/g, (whole, name?: string) => {
    if (whole === '$$') return '$';
    if (name === undefined || depth > MAX_EXPANSIONS) return '$UNKNOWN';
    return substitute(variables.get(name) ?? '', variables, depth + 1);
  });
}
