import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config } from '../../config/config.js';
import { projectOf } from '../../config/read.js';
import { type Machine, workingRoles } from '../../engine/equipment.js';
import { Sandboxes } from '../../engine/sandboxes.js';
import { openHub } from '../../engine/session.js';
import type { RunBase } from '../../hub/clone.js';
import type { Hub } from '../../hub/hub.js';
import { EngineUnavailable } from '../../sandbox/docker/errors.js';
import type { Runtime } from '../../sandbox/sandbox.js';
import { tryLock } from '../../state/lock.js';
import { RUNS_DIR } from '../../state/places.js';
import { PilotError } from '../../support/errors.js';
import { counted } from '../../support/text.js';
import type { Chart } from './chart.js';
import { examineGate } from './gate.js';
import { examineRole } from './roles.js';

export interface Visit {
  config: Config;
  configPath: string;
  chart: Chart;
  machine: Machine;
}

export interface Ward extends Visit {
  /** Null when there is none to be had, or none is needed. */
  runtime: Runtime | null;
  sandboxes: Sandboxes;
  logDir: string;
  /** The hosts that the gate's sandbox was refused, as `host:port`. */
  refused: Set<string>;
}

/** No plan has such a name. */
const PLAN = '-doctor';
const DOCTOR_DIR = `${RUNS_DIR}/.doctor`;

export async function examine(visit: Visit): Promise<void> {
  const path = join(visit.machine.repository.root, DOCTOR_DIR);
  const lock = await tryLock(path);
  if (lock === null) throw new PilotError('Another `pilot doctor` is running here.', 'Wait for it to end.');
  try {
    await rm(path, { recursive: true, force: true });
    await examineAll(visit);
  } finally {
    await lock.release();
  }
}

async function examineAll(visit: Visit): Promise<void> {
  const { config, chart, machine } = visit;
  const { repository, dataDir, env, signal } = machine;
  const project = projectOf(config, repository.root);
  const base = await chart.attempt('git', () => examineGit(visit, project));
  const roles = workingRoles(config, config.roles.designer?.signIn === 'designer');
  const needsRuntime = roles.some(({ runner }) => runner === null) || config.gate.runner === null;
  const runtime = needsRuntime ? await examineRuntime(visit) : null;
  const refused = new Set<string>();
  const sandboxes = new Sandboxes({
    config,
    runtime,
    project,
    plan: PLAN,
    repoRoot: repository.root,
    dataDir,
    env,
    scripted: true,
    onRefused: ({ role, host }): void => void (role === 'gate' && refused.add(host)),
  });
  const ward = { ...visit, runtime, sandboxes, logDir: DOCTOR_DIR, refused };
  try {
    const canGate = base !== undefined && (runtime !== null || config.gate.runner !== null);
    if (!canGate) chart.note('gate', 'skipped', 'It needs what failed above.');
    const hasFailedToOpen = canGate && !(await examineGate(ward, base)) && config.gate.runner === null;
    for (const role of roles) {
      signal.throwIfAborted();
      await examineRole(role, ward, hasFailedToOpen);
    }
    signal.throwIfAborted();
  } finally {
    await sandboxes.close();
    await runtime?.discard(project, PLAN);
  }
}

async function examineGit(visit: Visit, project: string): Promise<{ hub: Hub; base: RunBase }> {
  const { config, configPath, chart, machine } = visit;
  const { repository } = machine;
  const warnings = await repository.vet(config);
  const { name, email } = await repository.identity();
  const hub = await openHub(project, machine);
  const branch = config.baseBranch ?? (await repository.currentBranch());
  const commit = await repository.sendToHub(hub, branch, 'refs/pilot/doctor', config.hub.upstream);
  chart.note('git', 'ok', `Work starts from ${branch} (${commit.slice(0, 8)}), in the name of ${name} <${email}>.`);
  for (const warning of warnings) chart.note('git', 'warning', warning);
  const unseen = (await repository.uncommittedPaths()).filter((path) => path !== configPath);
  if (unseen.length > 0) {
    const detail = `Agents will not see your uncommitted changes to ${counted(unseen.length, 'file')}, such as ${unseen[0]}.`;
    chart.note('git', 'warning', detail, 'Commit those that they need.');
  }
  return { hub, base: { commit, branch: 'doctor-base', source: branch } };
}

async function examineRuntime({ config, chart, machine }: Visit): Promise<Runtime | null> {
  const { runtime: kind, dockerfile, image } = config.sandbox;
  try {
    const runtime = await machine.createRuntime(config);
    if (kind === 'host') {
      chart.note('engine', 'warning', 'The host runtime isolates nothing.', 'Set sandbox.runtime to "docker".');
    } else {
      chart.note('engine', 'ok', 'It answers.');
      chart.note('image', 'ok', `${dockerfile ?? image} has git, and pilot's tools run in it.`);
    }
    return runtime;
  } catch (error) {
    if (!(error instanceof PilotError)) throw error;
    chart.note(
      kind === 'kubernetes' || error instanceof EngineUnavailable ? 'engine' : 'image',
      'failed',
      error.message,
      error.cure,
    );
    return null;
  }
}
