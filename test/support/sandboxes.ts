import { Writable } from 'node:stream';
import { describe, inject, onTestFinished } from 'vitest';
import type { SandboxConfig } from '../../src/config/config.js';
import type { Tool } from '../../src/config/tools.js';
import { connectToEngine } from '../../src/sandbox/docker/engine.js';
import { labelled, ownerOf } from '../../src/sandbox/docker/labels.js';
import { createDockerRuntime } from '../../src/sandbox/docker/runtime.js';
import { newestFirst } from '../../src/sandbox/docker/snapshots.js';
import { createHostRuntime } from '../../src/sandbox/host/runtime.js';
import type { Command, Runtime, Sandbox, SandboxSpec } from '../../src/sandbox/sandbox.js';
import { scratchDir } from './scratch.js';
import { cacheDir, engineEnv, sandboxConfig, TOOLS } from './test-machine.js';

export { cacheDir, cacheHome, engineEnv, testImage } from './test-machine.js';

/** Skipped when the global setup found no engine. */
export function describeWithEngine(name: string, fn: () => void) {
  describe.skipIf(!inject('hasEngine'))(name, fn);
}

export interface RuntimeScene {
  dataDir?: string;
  env?: NodeJS.ProcessEnv;
  tools?: Tool[];
}

/** A host runtime on a scratch folder. Its sandboxes are closed when the test ends. */
export async function hostRuntime({ dataDir = scratchDir(), env, tools = TOOLS }: RuntimeScene = {}) {
  return closingAfterTest(
    await createHostRuntime({ dataDir, cacheDir, tools, env: { PATH: process.env.PATH, ...env } }),
  );
}

export interface DockerScene extends RuntimeScene {
  config?: Partial<SandboxConfig>;
  repoRoot?: string;
  onProgress?: (message: string) => void;
}

/** A Docker runtime whose containers, sign-ins and snapshots are removed when the test ends. */
export async function dockerRuntime({ dataDir = scratchDir(), env, tools = TOOLS, config, ...rest }: DockerScene = {}) {
  cleanEngineAfterTest(dataDir);
  const runtime = await createDockerRuntime({
    repoRoot: dataDir,
    ...rest,
    config: { ...sandboxConfig, ...config },
    env: { PATH: process.env.PATH, ...engineEnv, ...env },
    dataDir,
    cacheDir,
    tools,
  });
  return closingAfterTest(runtime);
}

export function testEngine() {
  if (!engineEnv.DOCKER_HOST) throw new Error('This test needs an engine: put it under describeWithEngine.');
  return connectToEngine(engineEnv);
}

/** The containers of the pilot whose data folder this is: `$XDG_DATA_HOME/koryluspilot`. */
export async function containersOf(dataDir: string) {
  return (await testEngine()).listContainers({ all: true, filters: labelled({ owner: ownerOf(dataDir) }) });
}

/** Removes all that the pilot with this data folder leaves on the engine. */
export function cleanEngineAfterTest(dataDir: string) {
  onTestFinished(async () => {
    const docker = await testEngine();
    const filters = labelled({ owner: ownerOf(dataDir) });
    for (const { Id } of await containersOf(dataDir)) await docker.getContainer(Id).remove({ force: true, v: true });
    for (const { Name } of (await docker.listVolumes({ filters })).Volumes ?? []) await docker.getVolume(Name).remove();
    const snapshots = newestFirst(await docker.listImages({ filters }));
    for (const { Id } of snapshots) await docker.getImage(Id).remove({ force: true });
  });
}

export function sandboxSpec(overrides: Partial<SandboxSpec> = {}): SandboxSpec {
  return {
    key: { project: 'shop', plan: 'plan', lane: 0, role: 'implementer' },
    onConnection: (connection) => connection.destroy(),
    ...overrides,
  };
}

/** Runs a shell script, and returns its exit code and output. */
export async function sh(sandbox: Sandbox, script: string, command: Partial<Command> = {}) {
  const [stdout, stderr] = [textSink(), textSink()];
  const { code } = await sandbox.run({ argv: ['sh', '-c', script], stdout, stderr, ...command });
  return { code, stdout: stdout.text(), stderr: stderr.text() };
}

export function textSink() {
  const chunks: Buffer[] = [];
  const sink = new Writable({
    write(chunk, _, done) {
      chunks.push(chunk);
      done();
    },
  });
  return Object.assign(sink, { text: () => Buffer.concat(chunks).toString() });
}

export function closingAfterTest(runtime: Runtime): Runtime {
  const opened: Sandbox[] = [];
  const track = (sandbox: Sandbox) => {
    opened.push(sandbox);
    return sandbox;
  };
  onTestFinished(async () => {
    await Promise.all(opened.map((sandbox) => sandbox.close()));
  });
  return {
    open: (spec, snapshot) => runtime.open(spec, snapshot).then(track),
    openFresh: (spec, snapshot) => runtime.openFresh(spec, snapshot).then(track),
    sweep: (project, plan) => runtime.sweep(project, plan),
    discard: (project, plan) => runtime.discard(project, plan),
  };
}
