import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { ci, SET_UP_TIME } from '../engines/support/engines.js';
import { existingRepository, verdicts } from '../support/newcomer.js';
import { exits, newUser } from '../support/project.js';
import { NETWORK_ENV } from '../support/test-machine.js';
import { PROJECTS, RIGHT } from './projects.js';

const WRONG = 'broken-on-purpose';
const MANAGERS = join(process.env.PILOT_TOOLCHAINS_DIR || '/var/tmp/toolchains', 'managers');

/** A developer who has the package managers, this machine's way to the network, and made-up keys. */
const DEVELOPER = {
  ...NETWORK_ENV,
  PATH: join(MANAGERS, 'bin') + delimiter + process.env.PATH,
  // These would look for their programs in the scratch home.
  RUSTUP_HOME: process.env.RUSTUP_HOME || join(homedir(), '.rustup'),
  PYENV_ROOT: process.env.PYENV_ROOT || join(homedir(), '.pyenv'),
  ANTHROPIC_API_KEY: 'made-up',
  OPENAI_API_KEY: 'made-up',
};

beforeAll(async () => void (await ci('managers', [MANAGERS])), SET_UP_TIME);

test.each(PROJECTS)('$name installs a dependency, and its gate passes until a test is broken', async (small) => {
  const shop = existingRepository(small.files, newUser('docker', DEVELOPER));
  const commit = (message: string) => {
    shop.git('add', '--all');
    shop.git('commit', '--quiet', '--allow-empty', '--message', message);
  };
  if (small.lock) {
    await execa('sh', ['-c', small.lock], { cwd: shop.root, env: shop.env, extendEnv: false, stdin: 'ignore' });
    commit('Lock the dependencies');
  }

  await exits(0, shop.pilot('init', '--yes'));
  const { sandbox, gate } = shop.config();
  const commands = Object.values(gate.commands).flatMap((list) => list.map(({ run }) => run));
  expect([...sandbox.setup, ...commands].join('\n')).toMatch(small.uses);
  await ci('toolchains', [sandbox.image, sandbox.nodeImage]);
  // In place of `pilot login`.
  shop.write({ 'koryluspilot.toml': shop.read('koryluspilot.toml').replace(/^tool = .+$/gm, '$&\nauth = "api-key"') });

  const healthy = await exits(0, shop.pilot('doctor', '--fix', '--yes'));
  expect(healthy).toMatch(/^ok +gate /m);

  const [path, text] = Object.entries(small.files).find(([, content]) => content.includes(RIGHT));
  shop.write({ [path]: text.replace(RIGHT, WRONG) });
  commit('Break the test');
  const broken = await shop.pilot('doctor', '--json');
  expect(verdicts(broken), broken.all).toContain('ok setup');
  expect(verdicts(broken).filter((verdict) => verdict.startsWith('failed'))).toEqual(['failed gate']);
  const [, log] = /Its log is (\S+\.log)/.exec(broken.stdout);
  expect(shop.read(log)).toContain(WRONG);
});
