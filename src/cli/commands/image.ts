import { buildForRegistry } from '../../sandbox/kubernetes/push.js';
import { thisConfig } from '../locate.js';
import { runtimeOptions } from '../machine.js';
import { withProgress } from '../views/progress.js';

export async function image({ config: path, push }: { config?: string; push: boolean }): Promise<number> {
  const { root, config } = await thisConfig(path);
  const settings = { config: config.sandbox, kubernetes: config.kubernetes, repoRoot: root };
  const name = await withProgress((progress) =>
    buildForRegistry({ ...runtimeOptions(config, progress), ...settings }, { push }),
  );
  process.stdout.write(`${push ? 'Pushed' : 'Built'} ${name}\n`);
  return 0;
}
