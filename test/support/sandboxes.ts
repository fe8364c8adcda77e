import { Writable } from 'node:stream';
import { describe, inject, onTestFinished } from 'vitest';
import type { Tool } from '../../src/config/config.js';
import { createHostRuntime } from '../../src/sandbox/host.js';
import type { Command, Runtime, Sandbox, SandboxSpec } from '../../src/sandbox/sandbox.js';
import { scratchDir } from './scratch.js';
import { cacheDir, TOOLS } from './test-machine.js';

export { cacheDir, cacheHome, testImage } from './test-machine.js';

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

function closingAfterTest(runtime: Runtime): Runtime {
  const opened: Sandbox[] = [];
  const track = (sandbox: Sandbox) => {
    opened.push(sandbox);
    return sandbox;
  };
  onTestFinished(async () => {
    await Promise.all(opened.map((sandbox) => sandbox.close()));
  });
  return {
    open: (spec) => runtime.open(spec).then(track),
    openFresh: (spec, snapshot) => runtime.openFresh(spec, snapshot).then(track),
    discard: (project, plan) => runtime.discard(project, plan),
  };
}
