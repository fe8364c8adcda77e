import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { parseConfig } from '../../src/config/parse.js';
import { expectClearError } from '../support/newcomer.js';
import { PILOT, project } from '../support/project.js';
import { describeWithEngine, testImage } from '../support/sandboxes.js';
import { scratchDir } from '../support/scratch.js';
import { site } from '../support/site.js';
import { itInSoak } from '../support/soak.js';

const roles = { implementer: { tool: 'claude', auth: 'api-key' }, reviewer: { tool: 'claude', auth: 'api-key' } };
const KEY = { ANTHROPIC_API_KEY: 'made-up' };
/** Fails unless the broker lets it through. */
const download = (url: string) => `no_proxy= NO_PROXY= git ls-remote ${url}/`;
const emptySite = () => site((_, response) => response.end());
const sandboxOf = (shop: ReturnType<typeof project>) => parseConfig(shop.read('koryluspilot.toml'), 'config').sandbox;

itInSoak("opens what the person's manager names, asks about any other host, and keeps the comments", async () => {
  const [registry, stranger] = [await emptySite(), await emptySite()];
  const bin = scratchDir();
  writeFileSync(join(bin, 'go'), `#!/bin/sh\n[ "$2" != GOPROXY ] || echo ${registry.url}`, { mode: 0o755 });
  const shop = project({
    env: { ...KEY, PATH: `${bin}:${process.env.PATH}` },
    config: {
      roles,
      sandbox: { setup: [`go mod download && ${download(registry.url)}`] },
      gate: { commands: [download(stranger.url)] },
    },
  });
  const written = `# Ours.\r\n${shop.read('koryluspilot.toml').replaceAll('\n', ' # kept\r\n')}`;
  shop.write({ 'koryluspilot.toml': written });

  const taken = await shop.pilot('doctor', '--fix', '--yes');
  expectClearError(taken, `+ allow_hosts = ["${registry.host}"]`, 'One thing is left', `refused "${stranger.host}"`);
  expect(shop.read('koryluspilot.toml').replace(/allow_hosts.*\r\n/, '')).toBe(written);
  expect(sandboxOf(shop).allowHosts).toEqual([registry.host]);
  expect(stranger.seen).toEqual([]);

  const options = { cwd: shop.root, env: shop.env, extendEnv: false, reject: false, input: 'y\n' };
  const asked = await execa(process.execPath, [PILOT, 'doctor', '--fix', '--json'], options);
  expect(JSON.parse(asked.stdout), asked.stderr).toMatchObject({ ok: true, changes: [{ applied: true }] });
  expect(sandboxOf(shop).allowHosts).toEqual([registry.host, stranger.host]);
});

it('installs a missing tool in setup, but changes nothing without a yes', async () => {
  const bin = scratchDir();
  const python =
    '#!/bin/sh\ncase $* in *--user*) touch ~/has;; *pytest) [ -e ~/has ] || { echo "$0: No module named pytest"; exit 1; };; esac';
  writeFileSync(join(bin, 'python3'), python, { mode: 0o755 });
  const env = { ...KEY, PATH: `${bin}:${process.env.PATH}` };
  const shop = project({ env, config: { roles, gate: { commands: ['python3 -m pytest'] } } });
  const written = shop.read('koryluspilot.toml');
  const result = await shop.pilot('doctor', '--fix');
  expectClearError(result, '+ setup = ["python3 -m pip install --user pytest"]', 'Not changed.');
  expect(shop.read('koryluspilot.toml')).toBe(written);
});

describeWithEngine('with an engine', () => {
  itInSoak('drops a service that nothing calls, and keeps one whose absence a test would only skip', async () => {
    const service = (name: string, port: number) => ({
      name,
      port,
      image: testImage,
      command: ['node', '-e', `net.createServer((socket) => socket.end()).listen(${port})`],
    });
    const shop = project({
      runtime: 'docker',
      env: KEY,
      // Both tools, so that the sandbox image is the one that the other tests use.
      config: {
        roles: { ...roles, reviewer: { tool: 'codex', auth: 'api-key' } },
        sandbox: { services: [service('cache', 7001), service('db', 7002)] },
        gate: {
          commands: ['bash -c "echo >/dev/tcp/db/7002" || echo skipped'],
        },
      },
    });
    await shop.pilot('doctor', '--fix', '--yes');
    expect(sandboxOf(shop).services.map(({ name }) => name)).toEqual(['db']);
  });
});
