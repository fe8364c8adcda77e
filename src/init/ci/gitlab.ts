import { asList, asTable, type Table } from '../../config/unchecked.js';
import { Tracer } from '../commands/trace.js';
import type { Files } from '../files.js';
import { type FoundService, plainVariables, readService } from '../services/read.js';
import type { Job } from './job.js';

const FILE = '.gitlab-ci.yml';
const MAX_EXTENDS_DEPTH = 10;

export function gitLabJobs(files: Files): Job[] {
  const pipeline = files.table(FILE);
  return Object.entries(pipeline).flatMap(([name, entry]) => {
    const job = { ...pipeline, ...asTable(pipeline.default), ...extended(asTable(entry), pipeline) };
    const isOccasional =
      job.when === 'manual' || job.allow_failure === true || /^(tags|schedules)$/.test(String(job.only));
    if (name.startsWith('.') || job.script === undefined || isOccasional || job.environment !== undefined) return [];
    const env = { ...plainVariables(pipeline.variables), ...plainVariables(job.variables) };
    const text = [job.before_script ?? [], job.script].flat(3).join('\n');
    const [, tool, version] = /^(\w+):(\d[\d.]*)/.exec(String(asTable(job.image).name ?? job.image)) ?? [];
    return {
      file: FILE,
      name,
      env,
      steps: [{ env: {}, calls: new Tracer(files).trace({ dir: '.', text }, env) }],
      services: asList(job.services).flatMap((given) => serviceOf(given, env) ?? []),
      unread: [],
      actions: [],
      versions: tool === undefined || version === undefined ? {} : { [tool]: [version] },
    };
  });
}

function extended(job: Table, pipeline: Table, depth = 0): Table {
  const names = depth < MAX_EXTENDS_DEPTH ? [job.extends ?? []].flat() : [];
  const layers = [...names.map((name) => extended(asTable(pipeline[String(name)]), pipeline, depth + 1)), job];
  return Object.assign({}, ...layers, {
    variables: Object.assign({}, ...layers.map(({ variables }) => asTable(variables))),
  });
}

function serviceOf(given: unknown, env: Record<string, string>): FoundService | null {
  const table = typeof given === 'string' ? { name: given } : asTable(given);
  const name = String(table.alias ?? String(table.name).replace(/[:@].*/, '')).split(/[, ]/)[0] ?? '';
  const service = readService(name, { ...table, image: table.name });
  // GitLab hands a job's variables to its services too.
  return service === null || /\bdind\b/.test(service.image) ? null : { ...service, env: { ...env, ...service.env } };
}
