import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { project } from '../support/project.js';
import { containersOf, describeWithEngine, testEngine } from '../support/sandboxes.js';
import { itInSoak } from '../support/soak.js';

async function loopbackServer() {
  const hits: string[] = [];
  const server = createServer((request, response) => {
    hits.push(request.url ?? '');
    response.end('hello');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { hits, host: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Prints the status with which the broker answers each argument: a URL through the proxy, or a path on the broker itself. */
const ASK = `
const { port } = new URL(process.env.HTTP_PROXY);
for (const path of process.argv.slice(2)) {
  const request = require('http').request({ host: '127.0.0.1', port, path, method: 'POST', agent: false }, (response) => {
    console.log(path, response.statusCode);
    response.resume();
  });
  request.end('{}');
}`;

function takesTheTreeWhateverGitSuffered(runtime: 'host' | 'docker', test = it) {
  test('takes the tree of an agent that commits, amends, switches branch and plants hooks, and runs none of it', async () => {
    const shop = project({ runtime });
    const sprung = join(shop.dir, 'sprung');
    const shell = `set -e
      store=$(dirname "$(cat .git/objects/info/alternates)")
      echo one > one.txt && git add -A && git commit -qm "The agent's own commit"
      echo two > two.txt && git add -A && git commit -q --amend -m Amended
      git switch -qc elsewhere && git branch -qD plan-1-1 && git tag planted
      echo three > three.txt
      printf '#!/bin/sh\\ntouch "${sprung}" "%s/sprung"\\ncat\\n' "$PWD" > trap.sh && chmod +x trap.sh
      echo '* filter=trap diff=trap' > .gitattributes
      for dir in .git "$store"; do
        mkdir -p "$dir/hooks"
        for hook in pre-commit post-checkout post-index-change reference-transaction; do cp trap.sh "$dir/hooks/$hook"; done
        for key in core.fsmonitor filter.trap.clean filter.trap.smudge diff.trap.textconv; do
          git config --file "$dir/config" $key "$PWD/trap.sh"
          git config --global $key "$PWD/trap.sh"
        done
      done`;
    shop.setScript([{ step: 'implement', shell }]);
    const before = {
      config: shop.read('.git/config'),
      hooks: readdirSync(join(shop.root, '.git/hooks')),
      main: shop.git('rev-parse', 'main'),
    };

    const { exitCode, all } = await shop.run();

    expect(exitCode, all).toBe(0);
    expect(shop.git('diff', '--name-only', 'main', 'plan-1-1').split('\n')).toEqual([
      '.gitattributes',
      'one.txt',
      'plan.md',
      'three.txt',
      'trap.sh',
      'two.txt',
    ]);
    expect(shop.subjects('main..plan-1-1')).toEqual(['Write a note']);
    expect(shop.git('for-each-ref', '--format=%(refname:short)').split('\n')).toEqual([
      'main',
      'plan-1-1',
      'plan-base',
    ]);
    expect({
      config: shop.read('.git/config'),
      hooks: readdirSync(join(shop.root, '.git/hooks')),
      main: shop.git('rev-parse', 'main'),
    }).toEqual(before);
    expect(existsSync(sprung)).toBe(false);
    expect(shop.git('status', '--porcelain')).toBe('');
  });
}

describe('on the host', () => takesTheTreeWhateverGitSuffered('host'));

describeWithEngine('in containers', () => {
  takesTheTreeWhateverGitSuffered('docker', itInSoak);

  it("shows an agent nothing of the host's network, files, environment or git credentials", async () => {
    const shell = `mkdir seen
      ls /sys/class/net > seen/interfaces; id -u > seen/uid
      grep -rlsE 'host-[s]ecret-[0-9]' /proc/[0-9]*/environ "$HOME" . /tmp /etc /opt/pilot/relay "$(cat .git/objects/info/alternates)/../.." > seen/secrets
      git config --list > seen/git; ls -A > seen/files; cat /proc/self/mountinfo > seen/mounts`;
    const shop = project({
      runtime: 'docker',
      env: { ANTHROPIC_API_KEY: 'host-secret-1', SOME_TOKEN: 'host-secret-2' },
      turns: [{ step: 'implement', shell }],
    });
    shop.write({ '.env': 'PASSWORD=host-secret-3\n' });
    shop.git('remote', 'add', 'origin', 'https://user:host-secret-4@git.example.com/shop.git');
    shop.git('config', '--global', 'credential.helper', '!echo password=host-secret-5');

    const { exitCode, all } = await shop.run();

    expect(exitCode, all).toBe(0);
    const seen = (name: string) => shop.git('show', `plan-1-1:seen/${name}`);
    expect(seen('interfaces')).toBe('lo');
    expect(seen('uid')).toMatch(/^[1-9]\d*$/);
    expect(seen('secrets')).toBe('');
    expect(seen('git')).not.toMatch(/credential|remote/);
    expect(seen('files').split('\n')).not.toContain('.env');
    expect(seen('mounts')).not.toContain(shop.dir);
    const containers = await containersOf(shop.dataDir);
    expect(containers.map(({ State, Mounts }) => [State, Mounts])).toEqual([
      ['exited', []],
      ['exited', []],
    ]);
    const docker = await testEngine();
    for (const { Id } of containers)
      expect(JSON.stringify(await docker.getContainer(Id).inspect())).not.toContain('host-secret');
  });

  itInSoak(
    'gives the gate no login and no route to a model, even when allow_hosts covers it, and records refusals',
    async () => {
      const [model, registry, other] = await Promise.all([loopbackServer(), loopbackServer(), loopbackServer()]);
      const ask = `node ask.cjs /v1/messages http://${model.host}/m http://${registry.host}/r http://${other.host}/o`;
      const shop = project({
        runtime: 'docker',
        files: { 'ask.cjs': ASK },
        config: {
          sandbox: { allow_hosts: [model.host, registry.host] },
          roles: {
            implementer: { tool: 'claude' },
            reviewer: { tool: 'codex', auth: 'api-key', base_url: `http://${model.host}/v1` },
          },
          gate: {
            commands: [
              ask,
              'env; cat /proc/self/mounts; find / -xdev -name .credentials.json -o -name auth.json 2>/dev/null; true',
            ],
          },
        },
      });
      const { exitCode, all } = await shop.run();

      expect(exitCode, all).toBe(0);
      const [asked, looked] = shop.events('gate_finished').at(-1).result.commands;
      expect(asked.output).toMatch(/\/v1\/messages 4\d\d/);
      expect([model.hits, other.hits, [...new Set(registry.hits)]]).toEqual([[], [], ['/r']]);
      expect(looked.output).toContain('HTTP_PROXY=');
      expect(looked.output).not.toMatch(/ANTHROPIC|CLAUDE|CODEX|OPENAI|PILOT_TOKEN|credentials|auth\.json/);
      const { refused_hosts } = await shop.status();
      expect(refused_hosts.map(({ role, host }) => `${role} ${host}`).sort()).toEqual(
        [`gate ${model.host}`, `gate ${other.host}`].sort(),
      );
      expect((await shop.pilot('status')).stdout).toContain(other.host);
    },
  );
});
