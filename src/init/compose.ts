import { asTable } from '../config/unchecked.js';
import type { Files } from './files.js';
import type { Presets } from './presets.js';
import { isKnownService, plainVariables, readService, type Surroundings } from './surroundings.js';

/** The databases and the like in compose files, with the variables by which the project's own containers find them. */
export function fromComposeFiles(files: Files, presets: Presets): Surroundings[] {
  const paths = files.own('compose*.y*ml', 'docker-compose*.y*ml').filter((path) => !/prod|staging|deploy/.test(path));
  const isForTests = (path: string): number => Number(/\b(test|ci)\b/.test(path));
  return paths
    .toSorted((a, b) => isForTests(b) - isForTests(a))
    .map((file) => {
      const entries = Object.entries(asTable(files.table(file).services));
      const built = entries.filter(([, entry]) => asTable(entry).build !== undefined);
      const services = entries
        .filter((entry) => !built.includes(entry))
        .flatMap(([name, entry]) => readService(name, entry, presets) ?? [])
        .filter((service) => isKnownService(service, presets));
      const names = services.map(({ name }) => name);
      const variables = built.flatMap(([, entry]) => Object.entries(plainVariables(asTable(entry).environment)));
      const addresses = variables.filter(([, value]) => value.split(/[^\w-]+/).some((word) => names.includes(word)));
      // DB_HOST brings DB_USER and DB_PASSWORD along.
      const families = addresses.flatMap(([name]) => /^(.+)HOST$/.exec(name)?.[1] ?? []);
      const kin = variables.filter(([name]) => families.some((family) => name.startsWith(family)));
      return { file, services, env: Object.fromEntries([...addresses, ...kin]), packages: [] };
    })
    .filter(({ services }) => services.length > 0);
}
