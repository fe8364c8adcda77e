import { existsSync } from 'node:fs';
import { mkdir, readFile, realpath } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join, posix } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { digest } from '../support/digest.js';
import { PilotError } from '../support/errors.js';
import { shippedPath } from '../support/shipped.js';
import { shellWord } from '../support/text.js';

/** What a sandbox needs to run `koryluslint`, by paths below `/opt/pilot`. */
interface LinterKit {
  files: Record<string, string>;
  /** Libraries, which are taken from where they are installed. */
  links: Record<string, string>;
  versions: string[];
}

const ENTRY = 'dist/cli/koryluslint.js';
const IMPORT = /^import (?:.* from )?'(?!node:)([^']+)';$/gm;
const PARSERS = '@vscode/tree-sitter-wasm';
/** The other grammars would add 18 MB to every image. */
const PARSER_FILES = [
  'package.json',
  ...['.js', '.wasm', '-bash.wasm', '-go.wasm', '-typescript.wasm'].map((end) => `wasm/tree-sitter${end}`),
];
const manifestSchema = z.object({ version: z.string(), dependencies: z.record(z.string(), z.string()).default({}) });

/** Only what the linter imports, so that no other change to pilot costs a new image. */
export async function linterKit(): Promise<LinterKit> {
  const files = { 'lint/package.json': '{ "type": "module" }\n' };
  const kit: LinterKit = { files, links: {}, versions: [] };
  for (const [name, script] of launchers('/opt/pilot/node', `/opt/pilot/lint/${ENTRY}`))
    kit.files[`bin/${name}`] = script;
  await addModule(kit, ENTRY);
  await addPackage(kit, PARSERS, shippedPath(''), PARSER_FILES);
  return kit;
}

/** Returns a folder for PATH, whose commands run this installation's linter on this Node. */
export async function hostLinter(dataDir: string): Promise<string> {
  const scripts = launchers(process.execPath, shippedPath(ENTRY));
  const dir = join(dataDir, '.bin', digest(scripts));
  await mkdir(dir, { recursive: true });
  for (const [name, script] of scripts) await writeFileAtomic(join(dir, name), script, { mode: 0o755 });
  return dir;
}

function launchers(node: string, entry: string): [name: string, script: string][] {
  const start = `exec ${shellWord(node)} ${shellWord(entry)} "$@"\n`;
  const onlyLint = `[ "$1" = lint ] || { echo 'A sandbox has only "pilot lint".' >&2; exit 2; }\nshift\n`;
  return [
    ['koryluslint', `#!/bin/sh\n${start}`],
    ['pilot', `#!/bin/sh\n${onlyLint}${start}`],
  ];
}

async function addModule(kit: LinterKit, path: string): Promise<void> {
  if (`lint/${path}` in kit.files) return;
  const source = await readFile(shippedPath(path), 'utf8');
  kit.files[`lint/${path}`] = source;
  for (const [, name = ''] of source.matchAll(IMPORT)) {
    if (name.startsWith('.')) await addModule(kit, posix.join(posix.dirname(path), name));
    else await addPackage(kit, name, shippedPath(''));
  }
}

async function addPackage(kit: LinterKit, name: string, user: string, parts: readonly string[] = ['']): Promise<void> {
  const place = `lint/node_modules/${name}`;
  if (place in kit.links || name.startsWith('@types/')) return;
  const folders = createRequire(join(user, 'package.json')).resolve.paths(name) ?? [];
  const found = folders.map((folder) => join(folder, name)).find((each) => existsSync(join(each, 'package.json')));
  if (found === undefined) throw new PilotError(`pilot's library ${name} is missing.`, 'Install pilot again.');
  const dir = await realpath(found);
  const { version, dependencies } = manifestSchema.parse(JSON.parse(await readFile(join(dir, 'package.json'), 'utf8')));
  for (const part of parts) kit.links[posix.join(place, part)] = join(dir, part);
  kit.versions.push(`${name}@${version}`);
  for (const dependency of Object.keys(dependencies)) await addPackage(kit, dependency, dir);
}
