import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { shellWord } from '../../src/support/text.js';
import { existingRepository, expectClearError } from '../support/newcomer.js';
import { exits, newUser, PILOT } from '../support/project.js';
import { writeFiles } from '../support/scratch.js';

const NODE = { 'package.json': '{"scripts":{"test":"node --test"}}', 'src/a.js': '' };

it("writes a config from a subfolder with no terminal, with npm's own registry, and never overwrites", async () => {
  const shop = existingRepository({ ...NODE, 'Dockerfile.dev': 'FROM scratch' });
  writeFiles(shop.home, { '.npmrc': 'registry=https://mirror.test:8443/npm/\n' });
  const output = await exits(0, shop.start(['init', '-reviewer=claude'], join(shop.root, 'src')));

  expect(output).toMatch(/Wrote \.\.\/koryluspilot\.toml.+Dockerfile\.dev.+pilot doctor/s);
  expect(shop.config()).toMatchObject({
    sandbox: { allowHosts: ['mirror.test:8443'], env: { npm_config_registry: 'https://mirror.test:8443/npm/' } },
    roles: { reviewer: { tool: 'claude' } },
  });
  expect(shop.git('status', '--porcelain')).toBe('?? koryluspilot.toml');
  const schema = /^#:schema (.+)/.exec(shop.read('koryluspilot.toml'))?.[1] ?? '';
  expect(JSON.parse(shop.read(schema)).properties).toHaveProperty('sandbox');

  shop.write({ 'koryluspilot.toml': '# mine' });
  expectClearError(await shop.pilot('init'), 'never overwrites', 'pilot doctor');
  expect(shop.read('koryluspilot.toml')).toBe('# mine');
});

it('leaves a Dockerfile of its own name alone, and takes it when told to', async () => {
  const shop = existingRepository({ 'go.mod': '', Gemfile: '', 'koryluspilot.Dockerfile': '# mine' });
  expectClearError(await shop.pilot('init'), '--dockerfile koryluspilot.Dockerfile');
  expect(existsSync(join(shop.root, 'koryluspilot.toml'))).toBe(false);
  await exits(0, shop.pilot('init', '--dockerfile', 'koryluspilot.Dockerfile'));
  expect(shop.read(shop.config().sandbox.dockerfile)).toBe('# mine');
});

it.runIf(process.platform === 'linux')('asks on a terminal for what no file says', async () => {
  const shop = existingRepository({ '.devcontainer/Dockerfile': 'FROM scratch' });
  const command = [process.execPath, PILOT, 'init'].map(shellWord).join(' ');
  const terminal = execa('script', ['-qec', command, '/dev/null'], { cwd: shop.root, env: shop.env, extendEnv: false });
  const answers = Object.entries({ '[y/N]': 'y', '[none]': 'make check', '[claude]': 'Codex', '[codex]': '' });
  let seen = '';
  terminal.stdout.on('data', (chunk) => {
    seen += chunk;
    if (answers.length > 0 && seen.includes(answers[0][0])) terminal.stdin.write(`${answers.shift()[1]}\r`);
  });
  await terminal;
  expect(shop.config()).toMatchObject({
    sandbox: { dockerfile: '.devcontainer/Dockerfile' },
    gate: { commands: { '*': [{ run: 'make check' }] } },
    roles: { implementer: { tool: 'codex' }, reviewer: { tool: 'codex' } },
  });
});

it('names the next command with no repository, no commit and no config', async () => {
  const user = newUser();
  for (const command of ['init', 'doctor', 'clean'])
    expectClearError(await user.start([command], user.dir), 'git init');
  user.git(user.dir, 'init', '--quiet');
  expectClearError(await user.start(['init'], user.dir), 'no commit', 'git commit');
  expectClearError(await user.start(['doctor'], user.dir), 'pilot init');
});
