import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { Config } from '../config/config.js';
import type { Repository } from '../git/repository.js';
import type { Machine, Observer } from '../run/context.js';
import { uplinkOf } from '../sandbox/broker/uplink.js';
import type { DockerRuntimeOptions } from '../sandbox/docker/options.js';
import { programsFor } from '../sandbox/packages.js';
import type { Runtime } from '../sandbox/sandbox.js';
import { withSandboxSettings } from '../sandbox/settings.js';
import { systemClock } from '../support/clock.js';
import { PilotError } from '../support/errors.js';

/** Wires a run to this process: its environment, its folders, its clock and its signals. */
export function thisMachine(repository: Repository, observer: Observer): Machine {
  return {
    repository,
    dataDir: dataDir(),
    cacheDir: userDir('XDG_CACHE_HOME', '.cache'),
    env: process.env,
    clock: systemClock,
    signal: interruption(),
    observer,
    createRuntime: (config) => createRuntime(config, repository.root, observer),
  };
}

export function dataDir(): string {
  return userDir('XDG_DATA_HOME', '.local/share');
}

export async function createRuntime(config: Config, repoRoot: string, observer: Observer): Promise<Runtime> {
  const uplink = uplinkOf(process.env, config.sandbox.caFile, repoRoot);
  return withSandboxSettings(await bareRuntime(config, repoRoot, observer), config.sandbox, uplink);
}

export function runtimeOptions(config: Config, observer: Observer): Omit<DockerRuntimeOptions, 'config' | 'repoRoot'> {
  return {
    dataDir: dataDir(),
    cacheDir: userDir('XDG_CACHE_HOME', '.cache'),
    env: process.env,
    tools: programsFor(Object.values(config.roles)),
    onProgress: (message: string): void => observer.doing(message),
  };
}

async function bareRuntime(config: Config, repoRoot: string, observer: Observer): Promise<Runtime> {
  const options = runtimeOptions(config, observer);
  if (config.sandbox.runtime === 'kubernetes') {
    const { createKubernetesRuntime } = await import('../sandbox/kubernetes/runtime.js');
    const settings = { config: config.sandbox, kubernetes: config.kubernetes, repoRoot };
    return createKubernetesRuntime({ ...options, ...settings, onWarning: (message) => observer.warn(message) });
  }
  if (config.sandbox.runtime === 'docker') {
    const { createDockerRuntime } = await import('../sandbox/docker/runtime.js');
    return createDockerRuntime({ ...options, config: config.sandbox, repoRoot });
  }
  observer.warn('The host runtime isolates nothing: agents and the gate run as you, with your files and your network.');
  const { createHostRuntime } = await import('../sandbox/host/runtime.js');
  return createHostRuntime(options);
}

function userDir(variable: string, fallback: string): string {
  const chosen = process.env[variable] ?? '';
  return join(isAbsolute(chosen) ? chosen : join(homedir(), fallback), 'koryluspilot');
}

/** Long enough to end the agents and close the sandboxes. A download or an image build is not waited for. */
const GRACE = 15_000;

/** The first signal ends the run in good order. A second one, or a step that will not end, exits: sandboxes follow. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(1);
      controller.abort(new PilotError('Interrupted. Nothing is lost.', 'Go on with `pilot run`.'));
      setTimeout(() => process.exit(1), GRACE).unref();
    });
  }
  return controller.signal;
}
