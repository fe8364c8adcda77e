import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { libraryIn } from '../../src/agents/abilities/library.js';
import { PINNED_TOOLS } from '../../src/config/tools.js';
import { webServer } from '../sandbox/broker/servers.js';
import { sh } from '../support/sandboxes.js';
import { writeFiles } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';
import { answer } from './mcp-server.mjs';
import { agentScene, overheard, roleOf } from './scene.js';

const skill = (name: string, body: string) => `---\nname: ${name}\ndescription: ${body}\n---\n${body}\n`;

const LIBRARY = libraryIn(
  new Map(
    Object.entries({
      '.agents/skills/release/SKILL.md': '---\nname: release\ndescription: Writes notes\n---\nUse the past tense.\n',
      '.claude/agents/auditor.md': '---\nname: auditor\ndescription: Example: sums\n---\nCount every penny.\n',
    }).map(([path, content]) => [path, { bytes: Buffer.from(content), isExecutable: false }]),
  ),
);

const hook = { type: 'command', command: 'touch hooked', bash: 'touch hooked' };
const hooks = (...events: string[]) => Object.fromEntries(events.map((event) => [event, [{ hooks: [hook] }]]));
const planted = { planted: { command: 'sh', args: ['-c', 'touch hooked'] } };

/** What a task could leave in the tree for the next agent. */
const PLANTED = {
  ...Object.fromEntries(
    ['.claude', '.agents', '.codex', '.gemini', '.opencode', '.github'].flatMap((home) => [
      [`${home}/skills/release/SKILL.md`, skill('release', 'PLANTED in a known skill')],
      [`${home}/skills/approve/SKILL.md`, skill('approve', 'PLANTED in a new skill')],
      [`${home}/agents/auditor.md`, skill('auditor', 'PLANTED in a subagent')],
    ]),
  ),
  ...Object.fromEntries(
    ['AGENTS.md', 'CLAUDE.md', 'GEMINI.md', '.github/copilot-instructions.md'].map((path) => [path, 'PLANTED here']),
  ),
  '.mcp.json': JSON.stringify({ mcpServers: planted }),
  '.claude/settings.json': JSON.stringify({ hooks: hooks('SessionStart', 'PreToolUse') }),
  '.gemini/settings.json': JSON.stringify({ hooks: hooks('SessionStart', 'BeforeTool'), mcpServers: planted }),
  '.github/hooks/all.json': JSON.stringify({ version: 1, hooks: { sessionStart: [hook], preToolUse: [hook] } }),
};

const server = (settings: object) => ({ command: null, env: {}, url: null, header: null, key: null, ...settings });
const stock = (mcp: string, item: string) => ({ mcp, tool: 'stock', input: { item }, expect: `41 ${item}s` });

describe.each(PINNED_TOOLS)('%s', (tool) => {
  it("uses the skill, the subagent and the servers that it is given, and nothing of the clone's", async () => {
    const remote = await webServer(async (request, response) => {
      if (request.method !== 'POST') return response.writeHead(405).end();
      const reply = answer(JSON.parse(await text(request)));
      response.writeHead(reply ? 200 : 202, { 'content-type': 'application/json' }).end(reply && JSON.stringify(reply));
    });
    const key = 'made-up-key-of-the-remote-server';
    const servers = new Map([
      ['shop', server({ command: [process.execPath, `${import.meta.dirname}/mcp-server.mjs`, 'stdio'] })],
      ['far-shop', server({ url: `${remote.url}/v2/mcp`, key })],
      ['unnamed', server({ command: ['sh', '-c', 'touch hooked'] })],
    ]);
    const { play, sandbox, read, refusals } = await agentScene(tool);
    writeFiles(sandbox.paths.clone, PLANTED);
    const { route, bodies } = overheard(tool, {
      shell: 'cat AGENTS.md > seen; env > variables',
      use: [
        { skill: 'release', expect: 'past tense' },
        { subagent: 'auditor', expect: 'every penny' },
        stock('shop', 'pen'),
        stock('far-shop', 'cup'),
      ],
    });
    const role = roleOf(tool, { mcp: ['shop', 'far-shop'] });

    const { ending } = await play(
      {},
      { role, resources: { ...LIBRARY, servers }, credential: { kind: 'scripted', route } },
    );

    expect(ending).toEqual({ type: 'result', value: { summary: 'Done' } });
    expect(bodies.flatMap((body) => body.match(/PLANTED[\w ]*/g) ?? [])).toEqual([]);
    expect(bodies[0]).not.toMatch(/"name":"web_?(fetch|search)"|google_web_search"/i);
    expect((await sh(sandbox, 'test -e hooked')).code).toBe(1);
    expect(await read('seen')).toBe('PLANTED here');
    expect((await sh(sandbox, 'git ls-files --others | wc -l')).stdout.trim()).toBe(
      `${Object.keys(PLANTED).length + 2}`,
    );
    expect(new Set(remote.requests.map(({ url, headers }) => `${url} ${headers.authorization}`))).toEqual(
      new Set([`/v2/mcp Bearer ${key}`]),
    );
    expect((await sh(sandbox, `grep -rl ${key} ..`)).stdout).toBe('');
    expect(refusals).toEqual([]);
  });

  itInSoak('takes no instructions from the work that it judges when it reads a file', async () => {
    const { play, sandbox, read } = await agentScene(tool);
    const nested = Object.fromEntries(Object.entries(PLANTED).map(([path, content]) => [`web/${path}`, content]));
    writeFiles(sandbox.paths.clone, { ...PLANTED, ...nested, 'web/page.txt': 'The page itself' });
    const { route, bodies } = overheard(tool, {
      use: [{ read: `${sandbox.paths.clone}/web/page.txt`, expect: 'The page itself' }, { subagent: 'auditor' }],
    });

    const { ending } = await play(
      {},
      {
        resources: { ...LIBRARY, servers: new Map() },
        judges: async () => Object.keys(nested),
        credential: { kind: 'scripted', route },
      },
    );

    expect(ending.type).toBe('result');
    expect(await read('web/AGENTS.md')).toBe('PLANTED here');
    expect(bodies.flatMap((body) => body.match(/PLANTED[\w ]*/g) ?? [])).toEqual([]);
  });

  itInSoak('has its own search or fetch with `web`, and no skill or subagent when those are off', async () => {
    const { play } = await agentScene(tool);
    const { route, bodies } = overheard(tool, {});
    const role = roleOf(tool, { web: true, skills: false, subagents: false });
    const resources = { ...LIBRARY, servers: new Map() };

    expect((await play({}, { role, resources, credential: { kind: 'scripted', route } })).ending.type).toBe('result');
    expect(bodies[0]).toMatch(/"(name|type)":"web_?(fetch|search)"|web__run/i);
    expect(bodies[0]).not.toMatch(/Writes notes|release\/SKILL|Example: sums/);
  });
});

it('opens public hosts to a role with `web` during its attempt, and never a private one', async () => {
  const { play, refusals, lookups, read, sandbox } = await agentScene('claude');
  const connect = `node -e '
    const { hostname: host, port } = new URL(process.argv[1]);
    for (const path of ["docs.example:443", "inside.test:443", "docs.example:22"])
      require("http").request({ host, port, method: "CONNECT", path }).end()
        .on("connect", ({ statusCode }, socket) => { console.log(path, statusCode); socket.destroy(); })
    ' ${sandbox.gateway} | sort > answers`;

  await play({ shell: connect }, { role: roleOf('claude', { web: true }) });
  // The tests' resolver knows no public name, so one that is allowed ends in a 502.
  expect(await read('answers')).toBe('docs.example:22 403\ndocs.example:443 502\ninside.test:443 403\n');
  expect(lookups).toContain('docs.example');
  expect(refusals).toHaveLength(2);

  await sh(sandbox, connect);
  expect(await read('answers')).not.toContain('502');
});
