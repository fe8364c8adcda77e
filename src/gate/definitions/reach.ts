import { posix } from 'node:path';
import type { GateCommand } from '../../config/config.js';
import { plainCommand } from '../../config/gate-commands.js';
import type { Change } from '../../git/diff.js';
import { groupBy } from '../../support/group.js';
import { GLOBAL_PARTS, MAKEFILE } from './makefile.js';
import { partsOf } from './parts.js';
import { OPAQUE_RUNNER, TOOLS } from './tools.js';

/** What the gate's commands call, directly or not, as things stood before the change. */
export interface Reach {
  /** The names of parts, in whichever file: a workspace's `test` script calls its packages' own. */
  parts: Set<string>;
  /** The paths of script files. */
  scripts: Set<string>;
}

const USUAL_COMMANDS = ['npm test', 'npm run lint', 'npm run typecheck', 'npm run check', 'make test lint check'].map(
  plainCommand,
);
const SCRIPT_FILE = /\.(sh|bash)$|(^|\/)(bin|scripts?|tools|\.?ci|hack)\/|(^|\/)[^./]+$/;

/** With null, the usual commands are assumed, and that they call every tool. */
export async function reachOf(change: Change, commands: readonly GateCommand[] | null): Promise<Reach> {
  const tree = await change.list('before');
  const holders = tree.filter(
    ({ path }) =>
      (posix.basename(path) === 'package.json' || MAKEFILE.test(path)) && !/(^|\/)(node_modules|vendor)\//.test(path),
  );
  const definitions = groupBy(
    [...(await change.read(holders))].flatMap(([path, text]) =>
      [...partsOf(path, text)].map(([name, body]) => ({ name, body, dir: posix.dirname(path) })),
    ),
    ({ name }) => name,
  );
  const names = [...definitions.keys()];
  const byPath = new Map(tree.map((entry) => [entry.path, entry]));
  const reach: Reach = { parts: new Set(), scripts: new Set() };
  const ahead = (commands ?? USUAL_COMMANDS).map(({ run, dir }) => ({ name: '', body: run, dir: dir ?? '.' }));

  for (let next = ahead.pop(); next !== undefined; next = ahead.pop()) {
    const { name, body, dir } = next;
    const words = body.match(/[\w:.*/@-]+/g) ?? [];
    const isOpaque = commands === null || OPAQUE_RUNNER.test(body);
    const tools = TOOLS.filter(({ called }) => isOpaque || called.test(body)).map((tool) => `settings ${tool.name}`);
    for (const part of [...tools, ...scriptsCalled(body, words, names), ...targetsCalled(name, body, words, names)]) {
      if (!reach.parts.has(part) && !part.startsWith('settings')) ahead.push(...(definitions.get(part) ?? []));
      reach.parts.add(part);
    }
    const folders = [
      dir,
      '.',
      ...[...body.matchAll(/\bcd +([\w./-]+)/g)].map(([, folder = '']) => posix.join(dir, folder)),
    ];
    const files = words.flatMap((word) => folders.flatMap((folder) => byPath.get(posix.join(folder, word)) ?? []));
    for (const [path, text] of await change.read(
      files.filter(({ path }) => SCRIPT_FILE.test(path) && !MAKEFILE.test(path) && !reach.scripts.has(path)),
    )) {
      if (!isScript(path, text, body)) continue;
      reach.scripts.add(path);
      ahead.push({ name: '', body: text, dir });
    }
  }
  return reach;
}

/** A command may only look at a file without an extension that it names, such as VERSION. */
function isScript(path: string, text: string, caller: string): boolean {
  const name = posix.basename(path);
  const called = [...caller.matchAll(/(?:\b(?:(?:ba)?sh|source) +|\. +|\.\/)([\w./-]+)/g)].map(([, word = '']) => word);
  return name.includes('.') || text.startsWith('#!') || called.some((word) => posix.basename(word) === name);
}

function scriptsCalled(body: string, words: readonly string[], names: readonly string[]): string[] {
  if (!/\b(npm|pnpm|yarn|bun|turbo|lerna|run-[sp]|npm-run-all2?|concurrently)\b|--run\b/.test(body)) return [];
  const wanted = words.map((word) => word.replace(/^npm:/, '').replace(/^t$/, 'test'));
  const patterns = wanted.filter((word) => /^\w.*\*$/.test(word)).map((word) => `script ${word.replace(/\*+$/, '')}`);
  const called = [
    ...wanted.map((word) => `script ${word}`),
    ...names.filter((name) => patterns.some((start) => name.startsWith(start))),
  ];
  return called.flatMap((name) =>
    names.includes(name) ? ['', 'pre', 'post'].map((hook) => name.replace(' ', ` ${hook}`)) : name,
  );
}

function targetsCalled(part: string, body: string, words: readonly string[], names: readonly string[]): string[] {
  const variables = [...body.matchAll(/\$[({]([\w.]+)/g)].map(([, name]) => `variable ${name}`);
  const rule = part.startsWith('target') ? body.split('\n')[0] : undefined;
  const prerequisites = rule?.split(':')[1]?.match(/[\w./-]+/g) ?? [];
  const callsMake = /\bg?make\b|\$[({]MAKE/.test(body);
  const firstTarget = /\bg?make *($|[;&|])/m.test(body) ? (names.find((name) => /^target \w/.test(name)) ?? []) : [];
  const targets = [...prerequisites, ...(callsMake ? words : [])].map((word) => `target ${word}`);
  return [...variables, ...targets, ...(callsMake ? GLOBAL_PARTS : [])].concat(firstTarget);
}
