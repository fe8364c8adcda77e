import type { SandboxConfig } from '../../config/config.js';
import type { FetchOptions } from '../agent-clis.js';
import type { Program } from '../packages.js';

export interface DockerRuntimeOptions extends FetchOptions {
  config: SandboxConfig;
  repoRoot: string;
  /** Nothing is written there. It tells this user's containers and sign-ins from others' on a shared engine. */
  dataDir: string;
  tools: readonly Program[];
}
