import { posix } from 'node:path';
import { stringify as stringifyToml } from 'smol-toml';
import { asTable, type Table } from '../../config/unchecked.js';
import { parseJson } from '../../support/json.js';
import { parseToml } from '../../support/toml.js';
import { GRADLE_BUILD, gradleSettings, type JvmSettings, mavenSettings, POM } from './jvm.js';
import { MAKEFILE, makefileParts } from './makefile.js';
import { TOOLS } from './tools.js';

const PYTEST_HOOKS =
  /^(?:collect_ignore|def pytest_(?:ignore_collect|collection_modifyitems|runtest_\w+|pyfunc_call|sessionfinish|cmdline_main|report_teststatus)\b).*(?:\n(?:[ \t)\]].*)?)*/gm;
const RSPEC_FILTERS =
  /^.*\.(?:filter_run_excluding|exclude_pattern|pattern|dry_run|failure_exit_code|filter_run(?:_including)?)\b.*/gm;
const NPM_SETTINGS = /^\s*(?:script-shell|if-present|node-options|ignore-scripts)\b.*/gm;

/**
 * The parts of a file that can define a gate, by name: `script test`, `target lint`, `variable FLAGS`, `settings jest`.
 * Dependencies and comments are in none of them.
 */
export function partsOf(path: string, text: string): Map<string, string> {
  const name = posix.basename(path);
  if (MAKEFILE.test(path)) return makefileParts(text);
  if (name === 'package.json') return packageParts(readJson(text));
  if (POM.test(path)) return jvmParts('maven', mavenSettings(text));
  if (GRADLE_BUILD.test(path)) return jvmParts('gradle', gradleSettings(withoutComments(text)));
  if (name === 'Cargo.toml') return filled([['settings cargo', cargoSettings(parseToml(text))]]);
  if (name === 'pyproject.toml') {
    const tools = Object.entries(asTable(parseToml(text).tool));
    return bySection(tools.map(([tool, table]) => [`tool.${tool}`, stringifyToml({ [tool]: table })]));
  }
  if (name === 'setup.cfg' || name === 'tox.ini') {
    const sections = withoutComments(text).split(/^(?=\[)/m);
    return bySection(sections.map((section) => [section.slice(1, section.indexOf(']')), section]));
  }
  const matching = (pattern: RegExp): string => withoutComments((text.match(pattern) ?? []).join('\n'));
  if (name === 'conftest.py') return filled([['settings pytest', matching(PYTEST_HOOKS)]]);
  if (/^(spec|rails)_helper\.rb$/.test(name)) return filled([['settings rspec', matching(RSPEC_FILTERS)]]);
  if (name === '.npmrc') return filled([['settings npm', matching(NPM_SETTINGS)]]);
  // A schema's address holds the tool's version, which every update changes.
  const settings = withoutComments(text).replace(/^"\$schema".*\n/m, '') || '(empty)';
  return filled(TOOLS.filter(({ files }) => files.test(path)).map((tool) => [`settings ${tool.name}`, settings]));
}

/** Whether `partsOf` can find anything in such a file. */
export function mayHoldParts(path: string): boolean {
  const shared =
    /(^|\/)(package\.json|Cargo\.toml|pyproject\.toml|setup\.cfg|tox\.ini|conftest\.py|(spec|rails)_helper\.rb)$/;
  return (
    !/(^|\/)(node_modules|vendor|testdata|fixtures)\//.test(path) &&
    ([shared, MAKEFILE, POM, GRADLE_BUILD].some((pattern) => pattern.test(path)) ||
      TOOLS.some(({ files }) => files.test(path)))
  );
}

/** The old file, except that a manifest keeps its new dependencies, which the new code needs. */
export function withOldParts(path: string, before: string, after: string): string {
  const name = posix.basename(path);
  if (name === 'package.json') {
    const keys = ['scripts', ...TOOLS.flatMap(({ package_key }) => package_key ?? [])];
    return JSON.stringify(withOldKeys(readJson(before), readJson(after), keys), null, 2);
  }
  if (name === 'Cargo.toml')
    return stringifyToml(withOldKeys(parseToml(before), parseToml(after), ['lints', 'lib', 'test']));
  if (name !== 'pyproject.toml') return before;
  const [old, now] = [asTable(parseToml(before).tool), asTable(parseToml(after).tool)];
  const keys = Object.keys({ ...old, ...now }).filter((key) =>
    TOOLS.some(({ section }) => section?.test(`tool.${key}`)),
  );
  return stringifyToml({ ...parseToml(after), tool: withOldKeys(old, now, keys) });
}

export function withoutComments(text: string): string {
  const lines = text.split('\n').map((line) => line.trim());
  return lines.filter((line) => line !== '' && !/^(#(?!!)|\/\/|;)/.test(line)).join('\n');
}

function jvmParts(tool: string, [tests, others]: JvmSettings): Map<string, string> {
  return filled([
    ['settings junit', tests],
    [`settings ${tool}`, others],
  ]);
}

function packageParts(manifest: Table): Map<string, string> {
  return filled([
    ...Object.entries(asTable(manifest.scripts)).map(([name, script]): [string, string] => [
      `script ${name}`,
      String(script) || '(empty)',
    ]),
    ...TOOLS.map(({ name, package_key = '' }): [string, string] => [
      `settings ${name}`,
      JSON.stringify(manifest[package_key], null, 1) ?? '',
    ]),
  ]);
}

/** Lints, and the switches that turn a target's tests off. */
function cargoSettings(manifest: Table): string {
  const targets = [manifest.package, manifest.lib, manifest.bin, manifest.test].flat().map(asTable);
  const switches = targets.flatMap((target) =>
    ['autotests', 'test', 'doctest', 'harness'].filter((key) => target[key] === false),
  );
  const lints = [manifest.lints, asTable(manifest.workspace).lints]
    .flatMap((tools) => Object.entries(asTable(tools)))
    .flatMap(([tool, levels]) =>
      Object.entries(typeof levels === 'object' ? asTable(levels) : { '': levels }).map(
        ([lint, level]) => `${tool} ${lint} = ${JSON.stringify(level)}`,
      ),
    );
  return [...switches.map((key) => `${key} = false`), ...lints].join('\n');
}

function bySection(sections: readonly [string, string][]): Map<string, string> {
  const textOf = (pattern: RegExp | undefined): string =>
    sections.flatMap(([name, text]) => (pattern?.test(name) ? text.trim() : [])).join('\n');
  return filled(TOOLS.map(({ name, section }) => [`settings ${name}`, textOf(section)]));
}

function filled(parts: readonly [string, string][]): Map<string, string> {
  return new Map(parts.filter(([, text]) => text !== ''));
}

function withOldKeys(before: Table, after: Table, keys: readonly string[]): Table {
  const entries = [
    ...Object.entries(after).filter(([key]) => !keys.includes(key)),
    ...Object.entries(before).filter(([key]) => keys.includes(key)),
  ];
  return Object.fromEntries(entries);
}

/** A manifest that no longer parses has lost all its parts, which is a change like any other. */
function readJson(text: string): Table {
  return asTable(parseJson(text.trim()));
}
