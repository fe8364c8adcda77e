import type { Config } from '../../config/config.js';
import { configJsonSchema, LOCAL_SCHEMA } from '../../config/json-schema.js';
import { readConfig } from '../../config/read.js';
import { writeOwnFile } from '../../git/own-files.js';
import type { Repository } from '../../git/repository.js';
import { DOCTOR_DIR } from '../../store/places.js';
import { PilotError } from '../../support/errors.js';
import { counted, indent, plain } from '../../support/text.js';
import { CheckList, type Diagnosis } from '../doctor/check-list.js';
import { asOnlyDoctor, examineProject, examineRoles } from '../doctor/checks.js';
import { Consent, type ProposedChange } from '../doctor/fix/consent.js';
import { mend } from '../doctor/fix/mend.js';
import { configFile, thisRepository } from '../locate.js';
import { thisMachine } from '../machine.js';
import { Progress } from '../views/progress.js';

export interface DoctorOptions {
  replay?: number;
  fix?: boolean;
  yes?: boolean;
  json?: boolean;
  config?: string;
}

interface Outcome {
  checks: Diagnosis[];
  /** Only with `--fix`. */
  changes?: ProposedChange[];
}

/** Tries all that a night needs, with no call to a model. */
export async function doctor({ replay, ...options }: DoctorOptions): Promise<number> {
  if (options.yes && !options.fix) throw new PilotError('--yes takes the changes of --fix.', 'Add --fix.');
  if (replay !== undefined) return (await import('../doctor/replay.js')).doctorReplay({ ...options, replay });
  const repository = await thisRepository();
  const file = configFile(repository.root, options.config);
  const list = new CheckList();
  const read = (): ReturnType<typeof readConfig> => readConfig(repository.root, file);
  const loaded = await (options.json ? list.attempt('config', read) : read());
  const outcome =
    loaded === undefined
      ? { checks: list.diagnoses }
      : await asOnlyDoctor(repository.root, () => examine(repository, { ...loaded, file }, options));
  const ok = outcome.checks.every(({ status }) => status !== 'failed');
  process.stdout.write(`${options.json ? JSON.stringify({ ok, ...outcome }, null, 2) : plain(describe(outcome))}\n`);
  return ok ? 0 : 1;
}

async function examine(
  repository: Repository,
  { config, text, file }: { config: Config; text: string; file: string },
  { fix, yes = false, json }: DoctorOptions,
): Promise<Outcome> {
  await writeOwnFile(repository, LOCAL_SCHEMA, configJsonSchema());
  const progress = new Progress(process.stderr);
  const machine = thisMachine(repository, progress);
  const request = { config, configPath: file, machine, logDir: DOCTOR_DIR };
  const output = json ? process.stderr : process.stdout;
  const consent = new Consent({ yes, output, progress, signal: machine.signal });
  try {
    const examination = await (fix ? mend(request, text, (each) => consent.ask(each)) : examineProject(request));
    await examineRoles(examination);
    return { checks: examination.checks.diagnoses, ...(fix ? { changes: consent.changes } : {}) };
  } finally {
    consent.close();
    progress.close();
  }
}

const MARKS: Record<Diagnosis['status'], string> = {
  ok: 'ok',
  warning: 'warning',
  failed: 'FAILED',
  skipped: 'skipped',
};

function describe({ checks, changes }: Outcome): string {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const entries = checks.map(({ status, name, detail, cure }) => {
    const [first, ...rest] = [...detail.trimEnd().split('\n'), ...(cure === null ? [] : [cure])];
    const line = `${MARKS[status].padEnd(7)}  ${name.padEnd(width)}  ${first}`;
    return [line, ...rest.map((more) => indent(more, ' '.repeat(width + 11)))].join('\n');
  });
  const failed = checks.filter(({ status }) => status === 'failed');
  return `${entries.join('\n')}\n\n${verdictOn(failed, changes !== undefined)}`;
}

function verdictOn(failed: readonly Diagnosis[], wasMending: boolean): string {
  const [first] = failed;
  if (first === undefined) return 'Ready. Start with `pilot run plan.md`.';
  if (!wasMending) {
    const canFix = failed.some(({ name }) => ['image', 'sandbox', 'setup', 'gate'].includes(name));
    const offer = canFix ? ' `pilot doctor --fix` may mend some for you.' : '';
    return `${counted(failed.length, 'problem')} to mend. Then run \`pilot doctor\` again.${offer}`;
  }
  const logins = failed.map(({ cure }) => /^Run `(pilot login [^`]+)`/.exec(cure ?? '')?.[1]);
  if (logins.every(Boolean))
    return `One thing is left: sign in with \`${[...new Set(logins)].join(' && ')}\`.\nA rehearsal with \`--script\` needs no sign-in.`;
  const opening = failed.length === 1 ? 'One thing is left' : `Of ${failed.length} problems, mend this one first`;
  return `${opening}: ${first.detail.split('\n')[0]}\n${first.cure ?? ''} Then run \`pilot doctor --fix\` again.`;
}
