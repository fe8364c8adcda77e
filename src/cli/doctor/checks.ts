import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config, RoleConfig } from '../../config/config.js';
import { projectOf } from '../../config/read.js';
import { TOOLS, toolsThat } from '../../config/tools.js';
import type { RunBase } from '../../gate/clone.js';
import type { Hub } from '../../git/hub.js';
import { workingRoles } from '../../run/roles.js';
import { openHub } from '../../run/session.js';
import { Sandboxes } from '../../run/workspace/sandboxes.js';
import { EngineUnavailable } from '../../sandbox/docker/errors.js';
import type { Sandbox } from '../../sandbox/sandbox.js';
import { DOCTOR_DIR } from '../../store/places.js';
import { PilotError } from '../../support/errors.js';
import { withLock } from '../../support/lock.js';
import { counted } from '../../support/text.js';
import { CheckList } from './check-list.js';
import type { DoctorContext, DoctorRequest, Evidence, Examination } from './examination.js';
import { examineGate } from './gate.js';
import { examineRole } from './roles.js';

/** No plan has such a name. */
const PLAN = '-doctor';

/** Keeps other doctors out meanwhile, and clears the last one's logs. */
export function asOnlyDoctor<T>(root: string, work: () => Promise<T>): Promise<T> {
  const path = join(root, DOCTOR_DIR);
  const afresh = (): Promise<T> => rm(path, { recursive: true, force: true }).then(work);
  return withLock(path, afresh, () => {
    throw new PilotError('Another `pilot doctor` is running here.', 'Wait for it to end.');
  });
}

/** Tries git, the image, the setup and the gate. */
export async function examineProject(request: DoctorRequest): Promise<Examination> {
  const { config } = request;
  const checks = new CheckList();
  const evidence: Evidence = {
    runtimeFault: null,
    lacksBash: false,
    runs: null,
    failed: [],
    hasFailedToOpen: false,
    refused: new Set(),
  };
  const examination: Examination = { ...request, checks, evidence, runtime: null };
  const base = await checks.attempt('git', () => examineGit(examination));
  const needsRuntime = rolesOf(config).some(({ runner }) => runner === null) || config.gate.runner === null;
  if (needsRuntime) await examineRuntime(examination);
  if (base !== undefined && (examination.runtime !== null || config.gate.runner !== null)) {
    await withDoctorContext(examination, (context) => examineGate(context, base));
    evidence.hasFailedToOpen = evidence.runs === null && config.gate.runner === null;
  } else {
    checks.note('gate', 'skipped', 'It needs what failed above.');
  }
  return examination;
}

export function examineRoles(examination: Examination): Promise<void> {
  return withDoctorContext(examination, async (context) => {
    for (const role of rolesOf(context.config)) {
      context.machine.signal.throwIfAborted();
      await examineRole(role, context);
    }
  });
}

/** A sandbox of the bare image: no clone, no services and no network. */
export async function inEmptySandbox<T>(examination: Examination, use: (sandbox: Sandbox) => Promise<T>): Promise<T> {
  const { runtime, config, machine } = examination;
  if (runtime === null) throw new Error('There is no runtime to open a sandbox with.');
  const sandbox = await runtime.openFresh({
    key: { project: projectOf(config, machine.repository.root), plan: PLAN, lane: ++emptySandboxes, role: 'empty' },
    withoutServices: true,
    onConnection: (connection) => connection.destroy(),
  });
  return use(sandbox).finally(() => sandbox.close());
}

/** Counts the empty sandboxes, since those that are open at once need a key each. */
let emptySandboxes = 0;

async function withDoctorContext(
  examination: Examination,
  work: (context: DoctorContext) => Promise<void>,
): Promise<void> {
  const { config, machine, runtime, evidence } = examination;
  const { repository, dataDir, env, signal } = machine;
  const project = projectOf(config, repository.root);
  const sandboxes = new Sandboxes({
    config,
    runtime,
    project,
    plan: PLAN,
    repoRoot: repository.root,
    dataDir,
    env,
    scripted: true,
    onRefused: ({ role, host }): void => void (role === 'gate' && evidence.refused.add(host)),
  });
  try {
    await work({ ...examination, sandboxes });
    signal.throwIfAborted();
  } finally {
    await sandboxes.close();
    await runtime?.discard(project, PLAN);
  }
}

function rolesOf(config: Config): RoleConfig[] {
  return workingRoles(config, config.roles.designer?.signIn === 'designer');
}

async function examineGit({ config, configPath, checks, machine }: Examination): Promise<{ hub: Hub; base: RunBase }> {
  const { repository } = machine;
  const warnings = await repository.vet(config);
  const { name, email } = await repository.identity();
  const hub = await openHub(projectOf(config, repository.root), machine, config);
  const branch = config.baseBranch ?? (await repository.currentBranch());
  const commit = await repository.sendToHub(hub, branch, 'refs/pilot/doctor', config.hub.upstream);
  checks.note('git', 'ok', `Work starts from ${branch} (${commit.slice(0, 8)}), in the name of ${name} <${email}>.`);
  for (const warning of warnings) checks.note('git', 'warning', warning);
  const unseen = (await repository.uncommittedPaths()).filter((path) => path !== configPath);
  if (unseen.length > 0) {
    const detail = `Agents will not see your uncommitted changes to ${counted(unseen.length, 'file')}, such as ${unseen[0]}.`;
    checks.note('git', 'warning', detail, 'Commit those that they need.');
  }
  return { hub, base: { commit, branch: 'doctor-base', source: branch } };
}

async function examineRuntime(examination: Examination): Promise<void> {
  const { config, checks, machine, evidence } = examination;
  const { runtime: kind, dockerfile, image } = config.sandbox;
  try {
    examination.runtime = await machine.createRuntime(config);
  } catch (error) {
    if (!(error instanceof PilotError)) throw error;
    evidence.runtimeFault = error;
    const name = kind === 'kubernetes' || error instanceof EngineUnavailable ? 'engine' : 'image';
    return checks.note(name, 'failed', error.message, error.cure);
  }
  if (kind === 'host') {
    return checks.note('engine', 'warning', 'The host runtime isolates nothing.', 'Set sandbox.runtime to "docker".');
  }
  checks.note('engine', 'ok', 'It answers.');
  await checks.check('image', async () => {
    if (rolesOf(config).some(({ tool, runner }) => TOOLS[tool].needsBash && runner === null)) {
      const argv = ['sh', '-c', 'command -v bash || command -v zsh'];
      evidence.lacksBash = (await inEmptySandbox(examination, (sandbox) => sandbox.run({ argv }))).code !== 0;
    }
    if (!evidence.lacksBash) return `${dockerfile ?? image} has git, and pilot's tools run in it.`;
    throw new PilotError(
      `${dockerfile ?? image} has no bash, without which ${toolsThat(({ needsBash }) => needsBash)} can run no command.`,
      'Add "bash" to sandbox.packages.',
    );
  });
}
