import type { TestProject } from 'vitest/node';
import { fetchAgentCli } from '../../src/sandbox/agent-clis.js';
import { hostPlatform } from '../../src/sandbox/platform.js';
import { cacheDir, TOOLS } from './test-machine.js';

declare module 'vitest' {
  interface ProvidedContext {
    hasEngine: boolean;
  }
}

export default async function setup(project: TestProject) {
  const options = { cacheDir, env: process.env, onProgress: console.log };
  await Promise.all(TOOLS.map((tool) => fetchAgentCli(tool, hostPlatform(), options)));
  project.provide('hasEngine', false);
}
