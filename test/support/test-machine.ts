// What the machine offers the tests. The global setup reads this too, so it cannot import vitest.
import { join, resolve } from 'node:path';
import type { SandboxConfig } from '../../src/config/config.js';
import { PINNED_TOOLS, type Tool } from '../../src/config/tools.js';
import { shippedPath } from '../../src/support/shipped.js';

/** Hand this to pilot as XDG_CACHE_HOME, and it finds both agent CLIs there. */
export const cacheHome = resolve(process.env.PILOT_TEST_CACHE || shippedPath('.cache'));
export const cacheDir = join(cacheHome, 'koryluspilot');
export const testImage = process.env.PILOT_TEST_IMAGE || 'node:24-bookworm';
/** Those of most tests' sandboxes. */
export const TOOLS: Tool[] = ['claude', 'codex'];
export const ALL_PROGRAMS = [...PINNED_TOOLS, 'rg', 'playwright-mcp'];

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

/** How this machine reaches its package mirrors. */
export const NETWORK_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /^(NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|REQUESTS_CA_BUNDLE|PIP_CERT|(https?|no)_proxy)$/i.test(name),
  ),
);
