import { posix } from 'node:path';
import { globMatcher } from '../../config/patterns.js';
import { asTable } from '../../config/unchecked.js';
import { type Files, folderAt, upwardsFrom } from '../files.js';
import { type Script, type ScriptResolver, wordsOf } from './shell.js';

const FOLDER = / (?:--prefix|--cwd|--dir|-C)[ =](\S+)/;
const MEMBERS =
  / (?:(?:--filter|-F|--workspace|-w|workspace)[ =](\S+)|--recursive\b|-r\b|--workspaces\b|-ws\b|workspaces( foreach)?)/;
/** These mean the manager's own command, even where a script has the name. */
const BUILT_IN = /^((npm|pnpm|yarn|bun) (install|ci|add|publish|pack|exec)|bun (test|build))( |$)/;

/** `npm run NAME` and its kin, in one package or across a workspace. */
export const packageScripts: ScriptResolver = (line, from, files) => {
  if (!/^(npm|pnpm|yarn|bun|nr|turbo|lerna|node --run) /.test(line) || BUILT_IN.test(line)) return null;
  const [own = '', passed] = line.split(/ -- (.*)/);
  const start = folderAt(from, FOLDER.exec(own)?.[1] ?? '.');
  const home = upwardsFrom(start).find((dir) => files.has(posix.join(dir, 'package.json'))) ?? start;
  const words = own.replace(FOLDER, '').replace(new RegExp(MEMBERS, 'g'), '').split(' ').slice(1);
  const at = words.findIndex((word) => !/^(-.*|run|run-script)$/.test(word));
  const name = words[at] === 't' ? 'test' : (words[at] ?? '');
  const args = [...(line.startsWith('npm ') ? [] : words.slice(at + 1)), passed ?? ''].join(' ');
  const selection = /^(turbo|lerna) /.test(line) ? [] : MEMBERS.exec(own);
  const dirs = selection === null ? [home] : membersOf(home, wordsOf(selection[1] ?? '')[0], files);
  const scripts = dirs.flatMap((dir) => scriptsNamed(name, args, dir, files));
  return scripts.length === 0 ? null : { name, scripts, toolchain: 'node' };
};

/** `run-s lint test:*` and the like, which run several scripts of one package. */
export const scriptLists: ScriptResolver = (line, dir, files) => {
  const [program = '', ...words] = wordsOf(line);
  if (!/^(run-[sp]|npm-run-all2?|concurrently)$/.test(program)) return null;
  const names = Object.keys(scriptsIn(dir, files));
  const texts = words
    .filter((word) => /^\w/.test(word))
    .flatMap((word) => {
      const matches = globMatcher([word.replace(/^(npm|pnpm|yarn|bun):/, '').replaceAll(':', '/')]);
      const found = names.filter((name) => matches(name.replaceAll(':', '/'))).map((name) => `npm run ${name}`);
      return found.length > 0 || !word.includes(' ') ? found : [program === 'concurrently' ? word : `npm run ${word}`];
    });
  return { scripts: texts.map((text) => ({ dir, text })), toolchain: 'node' };
};

export function scriptsIn(dir: string, files: Files): Record<string, unknown> {
  return asTable(files.table(posix.join(dir, 'package.json')).scripts);
}

function scriptsNamed(name: string, args: string, dir: string, files: Files): Script[] {
  const scripts = scriptsIn(dir, files);
  if (typeof scripts[name] !== 'string') return [];
  return [scripts[`pre${name}`], `${scripts[name]} ${args}`, scripts[`post${name}`]].flatMap((text) =>
    typeof text === 'string' ? { dir, text } : [],
  );
}

/** The packages below `home` that a filter names. One that is not understood selects them all. */
function membersOf(home: string, filter: string | undefined, files: Files): string[] {
  const all = files.find(home, '*/**/package.json').map((path) => posix.dirname(path));
  const named = all.filter(
    (dir) =>
      filter !== undefined && (files.table(`${dir}/package.json`).name === filter || folderAt(home, filter) === dir),
  );
  return named.length > 0 ? named : all;
}
