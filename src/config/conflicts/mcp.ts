import { type KeyProblem, nearest } from '../issues.js';
import { BROWSER_SERVER } from '../tables/mcp.js';
import { asList, asTable, type Table } from '../unchecked.js';

/** What each key needs beside it. */
const NEEDS: Record<string, string> = { env: 'command', api_key_env: 'url', header: 'api_key_env' };

export function mcpConflicts(servers: Table, roles: Table): KeyProblem[] {
  return [
    ...Object.entries(servers).flatMap(([name, server]) => [...unusableName(name), ...misfits(name, asTable(server))]),
    ...Object.entries(roles).flatMap(([name, role]) => unknownServers(name, asTable(role), Object.keys(servers))),
  ];
}

/** The CLIs make it part of each tool's name, and some split that at an underscore. */
function unusableName(name: string): KeyProblem[] {
  const path = ['mcp', name];
  if (name === BROWSER_SERVER) return [{ path, message: "pilot's own browser has this name.", fix: 'Choose another.' }];
  if (/^[a-z][a-z0-9-]{0,23}$/.test(name)) return [];
  const fix = 'Use up to 24 lower-case letters, digits and hyphens, as in "issue-tracker".';
  return [{ path, message: 'This is not a usable name for a server.', fix }];
}

function misfits(name: string, server: Table): KeyProblem[] {
  if ((server.command === undefined) === (server.url === undefined)) {
    const fix = 'Give it either a command, to run in the sandbox, or a url.';
    return [{ path: ['mcp', name], message: 'It is not clear where this server runs.', fix }];
  }
  return Object.entries(NEEDS)
    .filter(([key, needed]) => key in server && !(needed in server))
    .map(([key, needed]) => ({
      path: ['mcp', name, key],
      message: `This goes only with ${needed}.`,
      fix: 'Remove it.',
    }));
}

function unknownServers(name: string, role: Table, known: string[]): KeyProblem[] {
  return asList(role.mcp).flatMap((server, index) => {
    if (typeof server !== 'string' || known.includes(server)) return [];
    const meant = nearest(server, known);
    const fix = meant ? `Did you mean "${meant}"?` : `Add [mcp.${server}], or remove it from this list.`;
    return { path: ['roles', name, 'mcp', index], message: `There is no server "${server}".`, fix };
  });
}
