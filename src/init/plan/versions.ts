import { posix } from 'node:path';
import { asTable } from '../../config/unchecked.js';
import { type Files, upwardsFrom } from '../files.js';
import type { Toolchain, Versioned } from '../presets.js';

const MISE_FILES = ['mise.toml', '.mise.toml', '.config/mise.toml', '.config/mise/config.toml', 'mise/config.toml'];

export interface Version {
  number: string;
  /** How firmly the project asks for it. A `range` leaves a choice, and the `default` is only the preset's. */
  basis: 'pin' | 'range' | 'ci' | 'minimum' | 'open' | 'default';
}

/** The version for the project in `dir`: the nearest folder's pin, or else one that CI tests and the manifest allows. */
export function versionOf(tool: Versioned, files: Files, dir: string, tested: readonly string[] = []): Version {
  const stated = upwardsFrom(dir).flatMap((folder) => [
    ...fromVersionManagers(tool.aliases, files, folder).flatMap((text) => read(text, 'pin', tool) ?? []),
    ...tool.versions.flatMap((source) =>
      files
        .values(folder, source)
        .flatMap((text) => read(text, source.kind, tool) ?? [])
        .sort((a, b) => compare(b.number, a.number)),
    ),
  ]);
  const { number, basis } = stated.find((each) => each.basis === 'pin') ?? chosen(stated[0], tested, tool.version);
  const listed = tool.series.find((each) => compare(each, leading(number, each)) >= 0) ?? tool.series.at(-1);
  return { number: listed ?? number, basis };
}

export function newest(versions: readonly string[]): string {
  return versions.toSorted(compare).at(-1) ?? '';
}

/** The image's name for this version, with a tag that was really built. */
export function imageName(template: string, version: string, toolchain: Toolchain): string {
  return (isOnBookworm(version, toolchain) ? template : template.replace('-bookworm', '')).replace(
    '{version}',
    version,
  );
}

export function isOnBookworm(version: string, { bookworm_since }: Toolchain): boolean {
  const isBuilt = ([series, since]: [string, string]): boolean =>
    `${series}.`.startsWith(`${version}.`) || (leading(version, series) === series && compare(version, since) >= 0);
  return compare(version, newest(Object.values(bookworm_since))) >= 0 || Object.entries(bookworm_since).some(isBuilt);
}

function chosen(stated: Version | undefined, tested: readonly string[], usual: string): Version {
  if (stated?.basis === 'range') return stated;
  const allowed = tested
    .flatMap(
      (text) => /^(\d+(?:\.\d+)*)(?:\.x)*$/.exec(text)?.[1] ?? (/^(stable|latest|lts\/\*)$/.test(text) ? usual : []),
    )
    .filter((number) => stated === undefined || compare(number, leading(stated.number, number)) >= 0)
    .sort(compare);
  // Newer ones are often there to warn of what is coming.
  const number = allowed.findLast((each) => compare(leading(each, usual), usual) <= 0) ?? allowed[0];
  if (number !== undefined) return { number, basis: 'ci' };
  // The floor of an open range is often too old to have an image.
  if (stated?.basis === 'open') return { ...stated, number: newest([stated.number, usual]) };
  return stated ?? { number: usual, basis: 'default' };
}

/** A version within `text`, which may be a range. Null for a word such as "latest". */
function read(text: string, kind: Version['basis'], { code_names, version: usual }: Versioned): Version | null {
  const range =
    (new Map(Object.entries(code_names)).get(text.toLowerCase()) ?? text).split(/\|\|?/).at(-1)?.trim() ?? '';
  const [, operator = '', number] = /^([~^>=]*)\s*(?:v|[a-z]+-)?(\d+(?:\.\d+){0,2})/.exec(range) ?? [];
  if (number === undefined) return null;
  const isOpen = (kind === 'open' || /^>|^~=\s*\d+\.\d+$/.test(range)) && !range.includes('<');
  if (isOpen) return { number: leading(number, usual), basis: 'open' };
  if (!/[~^>]/.test(operator)) return { number, basis: kind };
  return { number: leading(number, usual), basis: 'range' };
}

function fromVersionManagers(aliases: readonly string[], files: Files, dir: string): string[] {
  const mise = MISE_FILES.flatMap((name) => {
    const tools = asTable(files.table(posix.join(dir, name)).tools);
    return aliases.flatMap((alias) => [tools[alias] ?? tools[`npm:${alias}`]].flat());
  }).map((entry) => asTable(entry).version ?? entry);
  const asdf = files
    .text(posix.join(dir, '.tool-versions'))
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .flatMap(([name = '', version]) => (aliases.includes(name) ? [version] : []));
  return [...mise, ...asdf].flatMap((entry) => (['string', 'number'].includes(typeof entry) ? String(entry) : []));
}

/** As many parts of `version` as `model` has. */
function leading(version: string, model: string): string {
  return version.split('.').slice(0, model.split('.').length).join('.');
}

function compare(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}
