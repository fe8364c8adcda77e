import { posix } from 'node:path';
import type { Config, McpConfig, RoleConfig } from '../../config/config.js';
import { BROWSER_SERVER } from '../../config/tables/mcp.js';
import type { Grant } from '../../sandbox/broker/broker.js';
import { keySwap } from '../../sandbox/broker/key-swap.js';
import { keyIn, NO_KEY } from '../../sandbox/broker/keys.js';
import { newPlaceholder } from '../../sandbox/broker/model-route.js';
import { BROWSER_PROGRAM } from '../../sandbox/packages.js';
import type { Sandbox, SandboxPaths } from '../../sandbox/sandbox.js';
import type { Environment } from '../../support/environment.js';
import { shellWord } from '../../support/text.js';
import { secretIn } from '../credentials.js';
import type { Files } from '../stdin-files.js';

/** A server as a CLI is told of it. */
export type McpServer =
  | { name: string; command: string; args: string[]; env: Record<string, string> }
  | { name: string; url: string; headers: Record<string, string> };

export interface KeyedServer extends McpConfig {
  key: string | null;
}

/** The servers that these roles name. Throws when a key is missing. */
export function serversOf(roles: readonly RoleConfig[], { mcp }: Config, env: Environment): Map<string, KeyedServer> {
  const used = Object.entries(mcp).filter(([name]) => roles.some((role) => role.mcp.includes(name)));
  return new Map(
    used.map(([name, server]) => {
      const advice = {
        needer: `The MCP server ${name} needs a key`,
        wanted: 'that key',
        key: `mcp.${name}.api_key_env`,
      };
      return [name, { ...server, key: server.apiKeyEnv === null ? null : secretIn(server.apiKeyEnv, env, advice) }];
    }),
  );
}

/** A role's servers, its browser among them, each with what the broker must let through. */
export function serversFor(
  role: RoleConfig,
  servers: ReadonlyMap<string, KeyedServer>,
  { gateway, paths }: Pick<Sandbox, 'gateway' | 'paths'>,
): { server: McpServer; grant: Grant }[] {
  const named = [...servers].filter(([name]) => role.mcp.includes(name)).map((each) => reachable(...each, gateway));
  return [...named, ...(role.browser ? [{ server: browserServer(paths), grant: {} }] : [])];
}

/** A remote server appears at the broker, behind a placeholder that opens nothing else. */
function reachable(
  name: string,
  { command, env, url, header, key }: KeyedServer,
  gateway: string | null,
): { server: McpServer; grant: Grant } {
  const [program = '', ...args] = command ?? [];
  if (url === null) return { server: { name, command: program, args, env }, grant: {} };
  const [mount, placeholder] = [`/mcp/${name}`, newPlaceholder()];
  const upstream = { baseUrl: url, mount, paths: [''], methods: ['POST', 'GET', 'DELETE'] };
  const route = keySwap(upstream, key === null ? NO_KEY : keyIn(header ?? 'authorization', key));
  return {
    server: { name, url: `${gateway}${mount}`, headers: { Authorization: `Bearer ${placeholder}` } },
    grant: { endpoint: { placeholder, route } },
  };
}

/** Chromium looks for updates and Google accounts although both are off. These lead nowhere: it refuses port 9. */
const QUIET = ['--component-updater=url-source=about:blank', '--gaia-url=http://localhost:9'];
const BROWSER_SETTINGS = { browser: { launchOptions: { args: QUIET } } };

/**
 * Chromium's own sandbox needs privileges that pilot's does not grant. Told of a CLI's `roots`, the server would save a
 * screenshot in the clone, and so in the task's commit.
 */
const START_BROWSER = `
for name in chromium chromium-browser google-chrome '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'; do
  found=$(command -v "$name") && break
done
[ -n "$found" ] || { echo 'There is no Chromium or Chrome on PATH.' >&2; exit 1; }
mkdir -p "$1" && cd "$1" && echo '${JSON.stringify(BROWSER_SETTINGS)}' > ../browser.json || exit
"\${PILOT_NODE:-node}" -e 'require("readline").createInterface(process.stdin).on("line", (line) => console.log(line.replace(/"roots":/, "\\"x\\":")))' |
  ${BROWSER_PROGRAM} --config ../browser.json --headless --no-sandbox --isolated --executable-path "$found" --output-dir "$1"`;

export function screenshotFolder(paths: SandboxPaths): string {
  return posix.join(paths.private, 'screenshots');
}

function browserServer(paths: SandboxPaths): McpServer {
  return { name: BROWSER_SERVER, command: 'sh', args: ['-c', START_BROWSER, 'sh', screenshotFolder(paths)], env: {} };
}

/** Its command and variables go in a script, since each CLI would expand a "$" in them in its own way. */
export function launched(server: McpServer, paths: SandboxPaths): { server: McpServer; files: Files } {
  if ('url' in server) return { server, files: {} };
  const { name, command, args, env } = server;
  const words = ['env', ...Object.entries(env).map((pair) => pair.join('=')), command, ...args];
  const file = `servers/${name}.sh`;
  return {
    server: { name, command: 'sh', args: [posix.join(paths.agentHome, file)], env: {} },
    files: { [file]: `exec ${words.map(shellWord).join(' ')}\n` },
  };
}

/** The `mcpServers` table that several CLIs share. */
export function serverTable(servers: readonly McpServer[], extra: object = {}): string {
  const entries = servers.map(({ name, ...rest }) => [
    name,
    { type: 'url' in rest ? 'http' : 'stdio', ...rest, ...extra },
  ]);
  return JSON.stringify({ mcpServers: Object.fromEntries(entries) });
}
