import { configJsonSchema, LOCAL_SCHEMA } from '../config/json-schema.js';
import { readConfig } from '../config/read.js';
import { Repository } from '../hub/repository.js';
import { counted, indent, plain } from '../support/text.js';
import { Chart, type Diagnosis } from './doctor/chart.js';
import { examine } from './doctor/checks.js';
import { configFile } from './locate.js';
import { thisMachine } from './machine.js';
import { Progress } from './views/progress.js';

export interface DoctorOptions {
  replay?: number;
  json?: boolean;
  config?: string;
}

/** Tries all that a night needs, with no call to a model. */
export async function doctor({ replay, ...options }: DoctorOptions): Promise<number> {
  if (replay !== undefined) return (await import('./doctor/replay.js')).doctorReplay({ ...options, replay });
  const repository = await Repository.around(process.cwd());
  const file = configFile(repository.root, options.config);
  const chart = new Chart();
  const read = (): ReturnType<typeof readConfig> => readConfig(repository.root, file);
  const loaded = await (options.json ? chart.attempt('config', read) : read());
  if (loaded !== undefined) {
    await repository.writeOwnFile(LOCAL_SCHEMA, configJsonSchema());
    const progress = new Progress(process.stderr, process.stderr);
    const machine = thisMachine(repository, progress);
    await examine({ config: loaded.config, configPath: file, chart, machine }).finally(() => progress.close());
  }
  const { diagnoses: checks } = chart;
  const ok = checks.every(({ status }) => status !== 'failed');
  process.stdout.write(`${options.json ? JSON.stringify({ ok, checks }, null, 2) : plain(describe(checks))}\n`);
  return ok ? 0 : 1;
}

const MARKS: Record<Diagnosis['status'], string> = {
  ok: 'ok',
  warning: 'warning',
  failed: 'FAILED',
  skipped: 'skipped',
};

function describe(checks: readonly Diagnosis[]): string {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const entries = checks.map(({ status, name, detail, cure }) => {
    const [first, ...rest] = [...detail.trimEnd().split('\n'), ...(cure === null ? [] : [cure])];
    const line = `${MARKS[status].padEnd(7)}  ${name.padEnd(width)}  ${first}`;
    return [line, ...rest.map((more) => indent(more, ' '.repeat(width + 11)))].join('\n');
  });
  const failed = checks.filter(({ status }) => status === 'failed').length;
  const verdict =
    failed === 0
      ? 'Ready. Start with `pilot run plan.md`.'
      : `${counted(failed, 'problem')} to mend. Then run \`pilot doctor\` again.`;
  return `${entries.join('\n')}\n\n${verdict}`;
}
