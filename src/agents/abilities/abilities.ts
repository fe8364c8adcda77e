import type { RoleConfig } from '../../config/config.js';
import { TOOLS } from '../../config/tools.js';
import type { Grant } from '../../sandbox/broker/broker.js';
import type { Sandbox } from '../../sandbox/sandbox.js';
import type { Files } from '../stdin-files.js';
import type { Library, Subagent } from './library.js';
import { type KeyedServer, launched, type McpServer, serversFor } from './mcp.js';

/** What one call of a CLI has beyond the CLI's own tools. Each adapter writes it down in that CLI's way. */
export interface Abilities {
  /** By path below the folder of skills, such as `release/SKILL.md`. */
  skills: Files;
  subagents: Subagent[];
  mcp: McpServer[];
  web: boolean;
}

/** What a run has to give, of which each role takes its part. */
export interface Resources extends Library {
  servers: ReadonlyMap<string, KeyedServer>;
  /** The names of the servers to leave out. */
  broken?: readonly string[];
}

/** A role's abilities, with what the broker must let through for them and the files that its servers need. */
export interface Equipment {
  abilities: Abilities;
  grants: Grant[];
  files: Files;
}

const NOTHING: Resources = { skills: {}, subagents: [], servers: new Map() };

export const NO_ABILITIES: Abilities = { skills: {}, subagents: [], mcp: [], web: false };

export function equip(
  role: RoleConfig,
  { skills, subagents, servers, broken = [] }: Resources = NOTHING,
  sandbox: Pick<Sandbox, 'gateway' | 'paths'>,
): Equipment {
  const has = (ability: 'skills' | 'subagents'): boolean =>
    role[ability] && TOOLS[role.tool].abilities.includes(ability);
  const named = serversFor(role, servers, sandbox).filter(({ server }) => !broken.includes(server.name));
  const started = named.map(({ server }) => launched(server, sandbox.paths));
  const abilities = {
    skills: has('skills') ? skills : {},
    subagents: has('subagents') ? subagents : [],
    mcp: started.map(({ server }) => server),
    web: role.web,
  };
  return {
    abilities,
    grants: named.map(({ grant }) => grant),
    files: Object.assign({}, ...started.map(({ files }) => files)),
  };
}

export function hasSkills({ skills }: Pick<Abilities, 'skills'>): boolean {
  return Object.keys(skills).length > 0;
}

/** The skills and subagents as files of a CLI's home, where every CLI takes them for the user's own. */
export function homeFiles({ skills, subagents }: Abilities, suffix: string, write: (each: Subagent) => string): Files {
  return Object.fromEntries([
    ...Object.entries(skills).map(([path, file]) => [`skills/${path}`, file]),
    ...subagents.map((each) => [`agents/${each.name}${suffix}`, write(each)]),
  ]);
}
