import type { Resources } from '../agents/abilities/abilities.js';
import { hasSkills } from '../agents/abilities/abilities.js';
import { type Library, libraryIn, SKILL_FOLDERS, SUBAGENT_FOLDERS } from '../agents/abilities/library.js';
import { brokenServers } from '../agents/abilities/probe.js';
import type { Config, RoleConfig } from '../config/config.js';
import { isSubscription, TOOLS } from '../config/tools.js';
import { readFolders } from '../git/folders.js';
import type { Hub } from '../git/hub.js';
import { oneLine } from '../support/text.js';
import type { Context, Observer } from './context.js';
import type { SandboxWithBroker } from './workspace/with-broker.js';

/** They are copied into the sandbox for each attempt. */
const LIBRARY_MEGABYTES = 20;

/** What has been read and said in this run, for which the hub stands. */
const runs = new WeakMap<Hub, { libraries: Map<string, Promise<Library>>; said: Set<string> }>();

function memoryOf(hub: Hub): NonNullable<ReturnType<typeof runs.get>> {
  const memory = runs.get(hub) ?? { libraries: new Map(), said: new Set() };
  runs.set(hub, memory);
  return memory;
}

/**
 * The skills and subagents are those of the run's base, so no agent can change them for itself or for another. A role goes
 * without a server that does not answer, which most CLIs would pass over in silence.
 */
export async function resourcesOf(role: RoleConfig, opened: SandboxWithBroker, context: Context): Promise<Resources> {
  const { hub, servers, config, observer } = context;
  const { libraries } = memoryOf(hub);
  const { commit } = context.state().base;
  const library = libraries.get(commit) ?? readLibrary(hub, commit, config, observer);
  libraries.set(commit, library);
  const broken = await brokenServers(role, servers, opened);
  for (const { name, problem } of broken)
    warnOnce(`${role.name} works without the MCP server ${name}, which ${problem}`, context);
  return { ...(await library), servers, broken: broken.map(({ name }) => name) };
}

export function warnOnce(message: string, { hub, observer }: Context): void {
  const { said } = memoryOf(hub);
  if (!said.has(message)) observer.warn(message);
  said.add(message);
}

async function readLibrary(hub: Hub, commit: string, config: Config, observer: Observer): Promise<Library> {
  const folders = [...SKILL_FOLDERS, ...SUBAGENT_FOLDERS];
  const { files, leftOut } = await readFolders(hub, commit, folders, LIBRARY_MEGABYTES * 2 ** 20);
  const { unread, ...library } = libraryIn(files);
  const listed = (paths: readonly string[]): string => oneLine(paths.join(', '), 300);
  if (leftOut.length > 0)
    observer.warn(`Skills may come to ${LIBRARY_MEGABYTES} MB, so agents do not get ${listed(leftOut)}.`);
  if (unread.length > 0)
    observer.warn(
      `A subagent's file must parse, and hold a description and instructions, so agents do not get ${listed(unread)}.`,
    );
  const found = { skills: hasSkills(library), subagents: library.subagents.length > 0 };
  for (const role of Object.values(config.roles).filter(({ name, signIn }) => name === signIn)) {
    const lacking = (['skills', 'subagents'] as const).filter(
      (ability) => found[ability] && role[ability] && !TOOLS[role.tool].abilities.includes(ability),
    );
    if (lacking.length > 0)
      observer.warn(
        `${role.name} does not get the repository's ${lacking.join(' and ')}: pilot does not know where its agent takes them.`,
      );
  }
  return library;
}

/** What the config asks for and these roles' CLIs cannot give, as sentences. */
export function shortfallsOf(roles: readonly RoleConfig[], { limits }: Config): string[] {
  const about = (some: readonly RoleConfig[], say: (tools: string, names: string) => string): string[] => {
    const all = (key: 'tool' | 'name'): string => [...new Set(some.map((role) => role[key]))].join(' and ');
    return some.length === 0 ? [] : [say(all('tool'), all('name'))];
  };
  return [
    ...about(
      roles.filter(({ tool }) => limits.budgetUsd !== null && !TOOLS[tool].reportsPrice),
      (tools, names) =>
        `${tools} ${tools.includes(' ') ? 'report' : 'reports'} no price, so limits.budget_usd leaves out ${names}. pilot counts its tokens instead.`,
    ),
    ...about(
      roles.filter(({ tool, auth }) => isSubscription(auth) && !TOOLS[tool].reportsQuota),
      (tools, names) => `No quota is reported by ${tools}, so the caps in [usage] do not hold back ${names}.`,
    ),
  ];
}
