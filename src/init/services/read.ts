import { posix } from 'node:path';
import { parseEnv } from 'node:util';
import { z } from 'zod';
import { isReservedVariable } from '../../config/tables/sandbox.js';
import { asList, asTable, type Table } from '../../config/unchecked.js';
import { shellWord } from '../../support/text.js';
import { expand, wordsOf } from '../commands/shell.js';
import type { Files } from '../files.js';
import { PRESETS } from '../presets.js';

/** What tests need around them, as one of the project's files describes it. */
export interface TestEnvironment {
  file: string;
  services: FoundService[];
  env: Record<string, string>;
  /** Services whose image only CI knows. */
  unread?: string[];
}

export interface FoundService {
  name: string;
  image: string;
  env: Record<string, string>;
  /** Variables, and files of them, that were left out because the values are not in the repository. */
  omitted: string[];
  command?: string[];
  ready?: string;
  port?: number;
  /** The ports inside, by the outside ones that stand for them. */
  published: Map<string, string>;
}

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);

/** Reads a service of a compose file or a CI job, which spell most things alike. Null when it names no plain image. */
export function readService(name: string, entry: unknown): FoundService | null {
  const table = asTable(entry);
  const image = plainValue(table.image ?? entry);
  if (image === null || !/^\w[\w./:@-]*$/.test(image)) return null;
  const ports = asList(table.ports).map(portPair);
  const known = PRESETS.services.find((service) => image.search(service.image) >= 0);
  const ready = known === undefined ? healthCheck(table) : known.ready;
  const port = known?.port ?? (Number(ports[0]?.[1]) || undefined);
  const command = typeof table.command === 'string' ? wordsOf(table.command) : asList(table.command).map(String);
  const variables = table.environment ?? table.env ?? table.variables;
  const env = plainVariables(variables);
  const names = pairsOf(variables).map(([variable]) => variable);
  return {
    name: name
      .toLowerCase()
      .replace(/[^a-z0-9_-]+/g, '-')
      .replace(/^[_-]*$|^[_-]+/, 's'),
    image,
    env,
    omitted: [...names.filter((each) => !(each in env)), ...(table.env_file === undefined ? [] : ['its env_file'])],
    command:
      command.length > 0 && command.every((word) => plainValue(word)?.trim()) ? command.map(withDefaults) : undefined,
    ready,
    port,
    published: new Map(ports),
  };
}

export function isKnownService({ image }: FoundService): boolean {
  return PRESETS.services.some((service) => image.search(service.image) >= 0);
}

/** The names and values in a table, or in a list of `NAME=value`. */
export function pairsOf(given: unknown): [name: string, value: unknown][] {
  if (!Array.isArray(given)) return Object.entries(asTable(given));
  return given.map((entry) => String(entry).split(/=(.*)/s)).map(([name = '', value]) => [name, value]);
}

/** The same, less what refers to a secret or to another machine's environment. */
export function plainVariables(given: unknown): Record<string, string> {
  return Object.fromEntries(
    pairsOf(given).flatMap(([name, raw]) => {
      const value = plainValue(raw);
      return value !== null && /^[A-Za-z_][\w.]*$/.test(name) && !isReservedVariable(name) ? [[name, value]] : [];
    }),
  );
}

/** Services share the sandbox's loopback, where a published port does not exist. */
export function withInnerPorts(env: Record<string, string>, services: FoundService[]): Record<string, string> {
  const rewrite = (name: string, value: string): string =>
    /PORT$/.test(name) ? innerPort(value, services) : withInnerAddresses(value, services);
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, rewrite(name, value)]));
}

/** The same for the addresses and port options in a value or a command. */
export function withInnerAddresses(text: string, services: FoundService[]): string {
  return text.replace(/(?<=(?:localhost|127\.0\.0\.1):|\bport[ =]| -[pP] ?)\d+/g, (port) => innerPort(port, services));
}

function innerPort(port: string, services: FoundService[]): string {
  return services.map(({ published }) => published.get(port)).find(Boolean) ?? port;
}

function plainValue(raw: unknown): string | null {
  const { data } = scalar.safeParse(raw);
  // GitHub's way to ask which outside port a service got.
  const value = data && withDefaults(data).replace(/\$\{\{\s*job\.services\.[\w-]+\.ports\['?(\d+)'?\]\s*\}\}/g, '$1');
  return value === undefined || /\$[{\w]/.test(value) ? null : value;
}

function withDefaults(text: string): string {
  return text.replace(/\$\{\w+:?-([^${}]*)\}/g, '$1');
}

function portPair(entry: unknown): [string, string] {
  const { published, target } = asTable(entry);
  const text = plainValue(entry) ?? `${published}:${target}`;
  const [inside = '', outside = inside] = text
    .replace(/\/\w+$/, '')
    .split(':')
    .reverse();
  return [outside, /^\d{1,5}$/.test(inside) ? inside : ''];
}

function healthCheck({ healthcheck, options }: Record<string, unknown>): string | undefined {
  const { test } = asTable(healthcheck);
  const [kind, ...words] = asList(test).map(String);
  if (typeof test === 'string') return test.replaceAll('$$', '$');
  if (kind === 'CMD-SHELL') return words.join(' ').replaceAll('$$', '$');
  if (kind === 'CMD') return words.map(shellWord).join(' ');
  const flags = wordsOf(String(options ?? '')).flatMap((word) => word.split(/(?<=^--health-cmd)=/));
  return flags.includes('--health-cmd') ? flags[flags.indexOf('--health-cmd') + 1] : undefined;
}

/**
 * The services of compose files that are `named`, or else their databases and the like, with the variables by which
 * the project's own containers find them.
 */
export function fromComposeFiles(files: Files, named: readonly string[]): TestEnvironment[] {
  const paths = files
    .own('compose*.y*ml', 'docker-compose*.y*ml')
    .filter((path) => !/prod|staging|deploy|override/.test(path));
  const isForTests = (path: string): number => Number(/\b(test|ci)\b/.test(path));
  return paths
    .toSorted((a, b) => isForTests(b) - isForTests(a))
    .map((file) => {
      const entries = Object.entries(composeServices([file, file.replace(/\.ya?ml$/, '.override$&')], files));
      const built = entries.filter(([, entry]) => entry.build !== undefined);
      // A container of the project's own brings up what it depends on.
      const isNamed = named.length > 0 && !built.some(([name]) => named.includes(name));
      const services = entries
        .filter((entry) => !built.includes(entry))
        .flatMap(([name, entry]) => readService(name, entry) ?? [])
        .filter((service) => named.includes(service.name) || (!isNamed && isKnownService(service)));
      const names = services.map(({ name }) => name);
      const variables = built.flatMap(([, entry]) => Object.entries(plainVariables(entry.environment)));
      const addresses = variables.filter(([, value]) => value.split(/[^\w-]+/).some((word) => names.includes(word)));
      // DB_HOST brings DB_USER and DB_PASSWORD along.
      const families = addresses.flatMap(([name]) => /^(.+)HOST$/.exec(name)?.[1] ?? []);
      const related = variables.filter(([name]) => families.some((family) => name.startsWith(family)));
      return { file, services, env: Object.fromEntries([...addresses, ...related]) };
    })
    .filter(({ services }) => services.length > 0);
}

/** The services of these files, later over earlier, with the values of a `.env` that git tracks filled in. */
export function composeServices(paths: readonly string[], files: Files): Record<string, Table> {
  const dir = posix.dirname(paths[0] ?? '.');
  const fromFile = (path: string): Record<string, string> =>
    plainVariables(parseEnv(files.text(posix.join(dir, path))));
  const dotEnv = fromFile('.env');
  const filledIn = (value: unknown): unknown => (typeof value === 'string' ? expand(value, dotEnv) : value);
  const services = new Map<string, Table>();
  for (const [name, given] of paths.flatMap((path) => Object.entries(asTable(files.table(path).services)))) {
    const { environment, env_file = [], ...entry } = { ...asTable(given) };
    const earlier = services.get(name) ?? {};
    const envFiles = [env_file].flat().map((each) => String(asTable(each).path ?? each));
    const own = Object.fromEntries(pairsOf(environment).map(([key, value]) => [key, filledIn(value)]));
    services.set(name, {
      ...earlier,
      ...entry,
      image: filledIn(entry.image ?? earlier.image),
      environment: Object.assign({}, earlier.environment, ...envFiles.map(fromFile), own),
      env_file: envFiles.find((path) => !files.has(posix.join(dir, path))) ?? earlier.env_file,
    });
  }
  return Object.fromEntries(services);
}
