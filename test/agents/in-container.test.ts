import { randomBytes } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { adapters } from '../../src/agents/adapters.js';
import { queryUsage } from '../../src/agents/query-usage.js';
import { signIn } from '../../src/agents/sign-in.js';
import { PINNED_TOOLS, type Tool } from '../../src/config/tools.js';
import type { BrokerOptions } from '../../src/sandbox/broker/broker.js';
import { programsFor } from '../../src/sandbox/packages.js';
import type { Terminal } from '../../src/sandbox/sandbox.js';
import { webServer } from '../sandbox/broker/servers.js';
import { MADE_UP_LOGINS } from '../support/logins.js';
import { containersOf, describeWithEngine, dockerRuntime, sh, testEngine, textSink } from '../support/sandboxes.js';
import { scratchDir } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';
import { TOOLS } from '../support/test-machine.js';
import { agentScene, modelPlaying, roleOf } from './scene.js';

/** Prints the answer to a CONNECT, and to a GET through it. */
const THROUGH_PROXY = `
const { hostname: host, port } = new URL(process.env.HTTPS_PROXY);
require('node:http').request({ host, port, method: 'CONNECT', path: process.argv[1] }).end()
  .on('connect', ({ statusCode }, socket) => {
    console.log(statusCode);
    if (statusCode === 200) socket.write('GET / HTTP/1.0\\r\\n\\r\\n');
    socket.pipe(process.stdout);
  });`;

async function containerScene(tool: Tool, options: Partial<BrokerOptions> = {}) {
  const dataDir = scratchDir();
  const scene = await agentScene(tool, {
    runtime: await dockerRuntime({ dataDir, ...(TOOLS.includes(tool) ? {} : { tools: programsFor([roleOf(tool)]) }) }),
    ...options,
  });
  const connect = async (authority: string) => {
    const stdout = textSink();
    await scene.sandbox.run({ argv: ['node', '-e', THROUGH_PROXY, authority], stdout });
    return stdout.text();
  };
  const inspect = async () => {
    const engine = await testEngine();
    return Promise.all((await containersOf(dataDir)).map(({ Id }) => engine.getContainer(Id).inspect()));
  };
  return { ...scene, connect, inspect };
}

describeWithEngine('in a container', () => {
  test('an allowed host is reached through the tunnel, and any other is refused and recorded', async () => {
    const { port } = await webServer();
    const { connect, refusals } = await containerScene('claude', { allowHosts: [`shop.test:${port}`] });
    expect(await connect(`shop.test:${port}`)).toMatch(/^200.*hello$/s);
    expect(await connect(`other.test:${port}`)).toMatch(/^403/);
    expect(refusals).toMatchObject([{ host: 'other.test', port }]);
  });

  describe.each(PINNED_TOOLS)('%s', (tool) => {
    // Each other CLI needs an image of its own.
    const check = TOOLS.includes(tool) ? test : itInSoak;

    check('uses an API key that it never sees, by a placeholder that dies with the attempt', async () => {
      const key = `made-up-${randomBytes(16).toString('hex')}`;
      const model = modelPlaying(tool, { shell: 'cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline > processes' });
      const upstream = await webServer((request, response) => void model(request, response));
      const { play, read, sandbox, inspect, refusals, lookups } = await containerScene(tool);
      const role = roleOf(tool, { auth: 'api-key', baseUrl: upstream.url, model: TOOLS.includes(tool) ? null : 'pro' });

      expect((await play({}, { role, credential: { kind: 'api-key', key } })).ending.type).toBe('result');
      expect(upstream.requests.map(({ headers }) => headers[adapters[tool].api.keyHeader])).toEqual([
        expect.stringContaining(key),
        expect.stringContaining(key),
      ]);

      const processes = await read('processes');
      const placeholder = /pilot-placeholder-\w+/.exec(processes)?.[0];
      expect(placeholder).toBeDefined();
      expect(processes.includes(key)).toBe(false);

      const writableFiles = 'find / \\( -path /proc -o -path /sys \\) -prune -o -type f -writable';
      const holding = async (stdin?: string) =>
        (await sh(sandbox, `text=$(cat); ${writableFiles} -exec grep -lF "$text" {} +`, { stdin })).stdout;
      expect(await holding(placeholder)).toContain('processes');
      expect(await holding(key)).toBe('');

      const containers = await inspect();
      expect(containers).toHaveLength(1);
      expect(JSON.stringify(containers)).not.toContain(key);

      const stdout = textSink();
      const call = `fetch(process.argv[1], { method: 'POST', headers: { 'x-api-key': process.argv[2] } })
        .then(({ status }) => console.log(status))`;
      const url = `${sandbox.gateway}${adapters[tool].api.paths[0]}`;
      await sandbox.run({ argv: ['node', '-e', call, url, String(placeholder)], stdout });
      expect(stdout.text()).toBe('400\n');
      expect(upstream.requests).toHaveLength(2);
      expect([...refusals, ...lookups]).toEqual([]);
    });

    check("signs in through the broker, at its vendor's host", async ({ skip }) => {
      const host = { claude: 'platform.claude.com', codex: 'auth.openai.com', copilot: 'github.com' }[tool];
      skip(host === undefined, 'Its dialogue needs a terminal.');
      const { sandbox, broker, lookups } = await containerScene(tool);
      // Claude Code waits for the code from the browser.
      const stdin = new PassThrough().end('made#up\n');
      const terminal = { stdin, stdout: textSink(), stderr: textSink() } as Terminal;
      await expect(signIn({ sandbox, broker, role: roleOf(tool), terminal })).rejects.toThrow('was not signed in');
      expect(lookups).toContain(host);
    });
  });

  test.each([
    ['claude', 'api.anthropic.com'],
    ['codex', 'chatgpt.com'],
  ] as const)('%s answers a usage query, for which it asks %s', async (tool, vendor) => {
    const { sandbox, broker, lookups } = await containerScene(tool);
    const ask = () =>
      queryUsage({ sandbox, broker, role: roleOf(tool), timeLimit: 120_000, signal: new AbortController().signal });
    expect(await ask()).toEqual({ problem: expect.stringMatching(/signed in|authentication required/) });
    await sh(sandbox, `cat > ${sandbox.paths.agentHome}/${adapters[tool].home.credentialFile}`, {
      stdin: JSON.stringify(MADE_UP_LOGINS[tool]),
    });
    expect(await ask()).toEqual({ problem: expect.not.stringContaining('gave no answer') });
    expect(lookups).toContain(vendor);
  });

  test.each([
    ['claude', { kind: 'login' }, 'api.anthropic.com'],
    ['claude', { kind: 'token', token: 'made-up' }, 'api.anthropic.com'],
    ['codex', { kind: 'login' }, 'chatgpt.com'],
  ] as const)('%s with %o may call %s during its attempt only', async (tool, credential, vendor) => {
    const called = new AbortController();
    const resolve = async (host: string) => {
      if (host === vendor) called.abort(new Error(`asked for ${host}`));
      throw new Error('no such host');
    };
    const { play, sandbox, connect } = await containerScene(tool, { resolve });
    if (credential.kind === 'login') {
      const file = `${sandbox.paths.agentHome}/${adapters[tool].home.credentialFile}`;
      await sh(sandbox, `cat > ${file}`, { stdin: JSON.stringify(MADE_UP_LOGINS[tool]) });
    }
    await expect(play({}, { credential, signal: called.signal })).rejects.toThrow(`asked for ${vendor}`);
    expect(await connect(`${vendor}:443`)).toMatch(/^403/);
  });
});
