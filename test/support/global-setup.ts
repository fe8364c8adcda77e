import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { fetchAgentCli } from '../../src/sandbox/agent-clis.js';
import { connectToEngine } from '../../src/sandbox/docker/engine.js';
import { ifPresent } from '../../src/sandbox/docker/errors.js';
import { createDockerRuntime } from '../../src/sandbox/docker/runtime.js';
import { fetchOpenSpec } from '../../src/sandbox/openspec-cli.js';
import { hostPlatform } from '../../src/sandbox/platform.js';
import { ALL_PROGRAMS, cacheDir, engineEnv, sandboxConfig, TOOLS, testImage } from './test-machine.js';

declare module 'vitest' {
  interface ProvidedContext {
    hasEngine: boolean;
    browser: string | null;
  }
}

/** Fetches the agent CLIs and builds the sandbox image once, so that tests do not race to. */
export default async function setup(project: TestProject) {
  const options = { cacheDir, env: process.env, onProgress: console.log };
  await Promise.all(ALL_PROGRAMS.map((tool) => fetchAgentCli(tool, hostPlatform(), options)));

  await fetchOpenSpec(options);

  const browser = process.env.PILOT_TEST_BROWSER || onPath('chromium', 'chromium-browser', 'google-chrome');
  project.provide('browser', browser);
  if (browser === null)
    console.log('Skipping the tests that need a browser: no chromium on PATH or in PILOT_TEST_BROWSER.');

  const obstacle = await engineObstacle();
  project.provide('hasEngine', obstacle === null);
  if (obstacle !== null) {
    console.log(`Skipping the tests that need a container engine: ${obstacle}.`);
    return;
  }
  await createDockerRuntime({ ...options, config: sandboxConfig, tools: TOOLS, repoRoot: cacheDir, dataDir: cacheDir });
}

/** Tests never look for an engine or pull an image: they use only what they were pointed at. */
async function engineObstacle() {
  if (!engineEnv.DOCKER_HOST) return 'DOCKER_HOST is not set';
  const docker = await connectToEngine(engineEnv).catch(() => null);
  if (docker === null) return `no engine answers at ${engineEnv.DOCKER_HOST}`;
  const image = await ifPresent(docker.getImage(testImage).inspect());
  return image === null ? `the engine does not have ${testImage} (PILOT_TEST_IMAGE)` : null;
}

function onPath(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync) ?? null;
}
