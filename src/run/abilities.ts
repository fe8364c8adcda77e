import type { Resources } from '../agents/abilities/abilities.js';
import { hasSkills } from '../agents/abilities/abilities.js';
import { type Library, libraryIn, SKILL_FOLDERS, SUBAGENT_FOLDERS } from '../agents/abilities/library.js';
import type { Config, RoleConfig } from '../config/config.js';
import { isSubscription, TOOLS } from '../config/tools.js';
import { readFolders } from '../git/folders.js';
import type { Hub } from '../git/hub.js';
import { oneLine } from '../support/text.js';
import type { Context, Observer } from './context.js';

/** They are copied into the sandbox for each attempt. */
const LIBRARY_MEGABYTES = 20;

const libraries = new WeakMap<Hub, { commit: string; library: Promise<Library> }>();

/** The skills and subagents are those of the run's base, so no agent can change them for itself or for another. */
export async function resourcesOf({ hub, servers, config, observer, state }: Context): Promise<Resources> {
  const { commit } = state().base;
  const known = libraries.get(hub);
  const library = known?.commit === commit ? known.library : readLibrary(hub, commit, config, observer);
  libraries.set(hub, { commit, library });
  return { ...(await library), servers };
}

async function readLibrary(hub: Hub, commit: string, config: Config, observer: Observer): Promise<Library> {
  const folders = [...SKILL_FOLDERS, ...SUBAGENT_FOLDERS];
  const { files, leftOut } = await readFolders(hub, commit, folders, LIBRARY_MEGABYTES * 2 ** 20);
  const { unread, ...library } = libraryIn(files);
  const listed = (paths: readonly string[]): string => oneLine(paths.join(', '), 300);
  if (leftOut.length > 0)
    observer.warn(`Skills may come to ${LIBRARY_MEGABYTES} MB, so agents do not get ${listed(leftOut)}.`);
  if (unread.length > 0)
    observer.warn(`A subagent needs a description and instructions, so agents do not get ${listed(unread)}.`);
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
        `${tools} reports no price, so limits.budget_usd leaves out ${names}. pilot counts its tokens instead.`,
    ),
    ...about(
      roles.filter(({ tool, auth }) => isSubscription(auth) && !TOOLS[tool].reportsQuota),
      (tools, names) => `${tools} reports no quota, so the caps in [usage] do not hold back ${names}.`,
    ),
  ];
}
