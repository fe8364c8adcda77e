import { posix } from 'node:path';
import { parseEnv } from 'node:util';
import { asTable, type Table } from '../../config/unchecked.js';
import { expand } from '../commands/shell.js';
import type { Files } from '../files.js';
import { isKnownService, pairsOf, plainVariables, readService, type TestEnvironment } from './read.js';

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
