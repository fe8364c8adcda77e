// What the machine offers the tests. The global setup reads this too, so it cannot import vitest.
import { join, resolve } from 'node:path';
import type { SandboxConfig } from '../../src/config/config.js';
import type { Tool } from '../../src/config/tools.js';
import { shippedPath } from '../../src/support/shipped.js';

/** Hand this to pilot as XDG_CACHE_HOME, and it finds both agent CLIs there. */
export const cacheHome = resolve(process.env.PILOT_TEST_CACHE || shippedPath('.cache'));
export const cacheDir = join(cacheHome, 'koryluspilot');
export const testImage = process.env.PILOT_TEST_IMAGE || 'node:24-bookworm';
export const TOOLS: Tool[] = ['claude', 'codex'];

/** All that pilot needs to reach the tests' engine. */
export const engineEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => /^DOCKER_(HOST|CERT_PATH|TLS_VERIFY)$/.test(name)),
);

/** The global setup builds the sandbox image for this, with both tools. */
export const sandboxConfig: SandboxConfig = {
  runtime: 'docker',
  image: testImage,
  dockerfile: null,
  nodeImage: testImage,
  setup: [],
  setupInputs: [],
  setupHosts: [],
  setupSecrets: [],
  allowHosts: [],
  env: {},
  services: [],
  packages: [],
  caFile: null,
  without: [],
  memoryBytes: 2 * 1024 ** 3,
  pids: 512,
};
