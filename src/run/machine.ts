import type { Config } from '../config/config.js';
import type { Runtime } from '../sandbox/sandbox.js';
import type { Context } from './context.js';

/** What the CLI hands to a run: this process's repository, folders, environment, clock and signals. */
export interface Machine extends Pick<Context, 'repository' | 'cacheDir' | 'env' | 'clock' | 'signal' | 'observer'> {
  dataDir: string;
  createRuntime(config: Config): Promise<Runtime>;
}
