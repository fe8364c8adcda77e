import type { Config } from '../config/config.js';
import type { Repository } from '../git/repository.js';
import type { Machine, Observer } from '../run/context.js';
import { uplinkOf } from '../sandbox/broker/uplink.js';
import type { DockerRuntimeOptions } from '../sandbox/docker/options.js';
import { programsFor } from '../sandbox/packages.js';
import type { Runtime } from '../sandbox/sandbox.js';
import { withSandboxSettings } from '../sandbox/settings.js';
import { systemClock } from '../support/clock.js';
import { cacheDir, dataDir } from './data-dir.js';
import { interruption } from './signals.js';

/** Wires a run to this process: its environment, its folders, its clock and its signals. */
export function thisMachine(repository: Repository, observer: Observer): Machine {
  return {
    repository,
    dataDir: dataDir(),
    cacheDir: cacheDir(),
    env: process.env,
    clock: systemClock,
    signal: interruption(),
    observer,
    createRuntime: (config) => createRuntime(config, repository.root, observer),
  };
}

export async function createRuntime(config: Config, repoRoot: string, observer: Observer): Promise<Runtime> {
  const uplink = uplinkOf(process.env, config.sandbox.caFile, repoRoot);
  return withSandboxSettings(await bareRuntime(config, repoRoot, observer), config.sandbox, uplink);
}

export function runtimeOptions(config: Config, observer: Observer): Omit<DockerRuntimeOptions, 'config' | 'repoRoot'> {
  return {
    dataDir: dataDir(),
    cacheDir: cacheDir(),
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
