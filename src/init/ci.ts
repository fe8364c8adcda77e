import { asList, asTable, type Table } from '../config/unchecked.js';
import type { Files } from './files.js';
import type { Presets } from './presets.js';
import { plainVariables, readService, type Surroundings } from './surroundings.js';

const RUNS_TESTS = /\b(test|pytest|rspec|unittest|vitest|jest|tox|nextest)\b(?! +[-!"$])|\btest +--?[a-z]{2}/;

/** What the jobs that run tests have around them, in GitHub Actions and GitLab CI. */
export function fromCiJobs(files: Files, presets: Presets): Surroundings[] {
  return [
    ...files.find('.', '.github/workflows/*.y*ml').flatMap((file) => gitHubJobs(file, files, presets)),
    ...files.find('.', '.gitlab-ci.yml').flatMap((file) => gitLabJobs(file, files, presets)),
  ];
}

function gitHubJobs(file: string, files: Files, presets: Presets): Surroundings[] {
  const workflow = files.table(file);
  return Object.values(asTable(workflow.jobs)).flatMap((entry) => {
    const job = asTable(entry);
    const steps = asList(job.steps).map(asTable);
    const testing = steps.filter(({ run }) => typeof run === 'string' && RUNS_TESTS.test(run));
    const given = Object.entries(asTable(job.services)).map(([name, entry]) => {
      const image = fromMatrix(String(asTable(entry).image ?? entry), asTable(asTable(job.strategy).matrix));
      return { name, service: readService(name, { ...asTable(entry), image }, presets) };
    });
    if (testing.length === 0 && given.length === 0) return [];
    const services = given.flatMap(({ service }) => service ?? []);
    const unread = given.flatMap(({ name, service }) => (service === null ? name : []));
    const env = Object.assign({}, ...[workflow, job, ...testing].map((scope) => plainVariables(scope.env)));
    return { file, services, unread, env, packages: installedBy(steps.map(({ run }) => run)) };
  });
}

/** The last value of a matrix is usually the newest. */
function fromMatrix(text: string, matrix: Table): string {
  return text.replace(/\$\{\{\s*matrix\.([\w-]+)\s*\}\}/g, (whole, key) => String(asList(matrix[key]).at(-1) ?? whole));
}

function gitLabJobs(file: string, files: Files, presets: Presets): Surroundings[] {
  const pipeline = files.table(file);
  return Object.values(pipeline).flatMap((entry) => {
    const job = { ...pipeline, ...asTable(pipeline.default), ...asTable(entry) };
    const script = [job.before_script, job.script].flat(2);
    if (job.script === undefined || !RUNS_TESTS.test(script.join('\n'))) return [];
    const env = { ...plainVariables(pipeline.variables), ...plainVariables(job.variables) };
    const services = asList(job.services).flatMap((given) => {
      const table = typeof given === 'string' ? { name: given } : asTable(given);
      const name = String(table.alias ?? String(table.name).replace(/[:@].*/, '')).split(/[, ]/)[0] ?? '';
      const service = readService(name, { ...table, image: table.name }, presets);
      // GitLab hands a job's variables to its services too.
      return service === null || /\bdind\b/.test(service.image) ? [] : { ...service, env: { ...env, ...service.env } };
    });
    return { file, services, env, packages: installedBy(script) };
  });
}

function installedBy(scripts: readonly unknown[]): string[] {
  const lines = scripts
    .filter((script) => typeof script === 'string')
    .join('\n')
    .replaceAll('\\\n', ' ');
  return [...lines.matchAll(/\bapt(?:-get)?(?: +-\S+)* +install +([^\n;&|#>]+)/g)]
    .flatMap(([, words = '']) => words.split(/\s+/))
    .filter((word) => /^[a-z][a-z0-9.+-]+$/.test(word));
}
