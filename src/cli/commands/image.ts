import { readConfig } from '../../config/read.js';
import { Repository } from '../../git/repository.js';
import { buildForRegistry } from '../../sandbox/kubernetes/push.js';
import { configFile } from '../locate.js';
import { runtimeOptions } from '../machine.js';
import { withProgress } from './run.js';

export async function image({ config: path, push }: { config?: string; push: boolean }): Promise<number> {
  const { root } = await Repository.around(process.cwd(), process.env);
  const { config } = await readConfig(root, configFile(root, path));
  const settings = { config: config.sandbox, kubernetes: config.kubernetes, repoRoot: root };
  const name = await withProgress((progress) =>
    buildForRegistry({ ...runtimeOptions(config, progress), ...settings }, { push }),
  );
  process.stdout.write(`${push ? 'Pushed' : 'Built'} ${name}\n`);
  return 0;
}
