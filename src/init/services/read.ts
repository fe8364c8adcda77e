import { z } from 'zod';
import { isReservedVariable } from '../../config/tables/sandbox.js';
import { asList, asTable } from '../../config/unchecked.js';
import { shellWord } from '../../support/text.js';
import { wordsOf } from '../commands/shell.js';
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
