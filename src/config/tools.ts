import { either } from '../support/text.js';

// Every agent CLI that pilot can drive. How each is driven is in its adapter, under agents/, and how it is fetched in
// sandbox/packages.ts.

export const AUTHS = ['login', 'token', 'api-key', 'bedrock', 'vertex', 'none'] as const;
type Auth = (typeof AUTHS)[number];

/** The switches of a role that not every CLI can follow. */
export const ABILITIES = ['skills', 'subagents', 'web'] as const;

/** What pilot must know of a CLI before it runs one. Features ask for these, and never for a tool's name. */
interface ToolDescriptor {
  /** The person's usual variables. A null token means that the CLI takes none. */
  variables: { key: string; token: string | null };
  auths: readonly Auth[];
  abilities: readonly (typeof ABILITIES)[number][];
  /** pilot fetches a version of it. Otherwise `roles.*.command` starts it. */
  isPinned: boolean;
  /** It has no default model for a key or a server of the person's own. */
  needsModel: boolean;
  hasUltraEffort: boolean;
  /** A sandbox of its own, whose mode `roles.*.sandbox` sets. */
  hasOwnSandbox: boolean;
  reportsPrice: boolean;
  reportsQuota: boolean;
  /** It runs no command in a bare `sh`. */
  needsBash: boolean;
}

/** The protocol has no word for a price or a quota. */
const OVER_ACP = {
  variables: { key: 'OPENAI_API_KEY', token: null },
  auths: ['login', 'api-key', 'none'],
  abilities: ABILITIES,
  isPinned: true,
  needsModel: true,
  hasUltraEffort: false,
  hasOwnSandbox: false,
  reportsPrice: false,
  reportsQuota: false,
  needsBash: true,
} satisfies ToolDescriptor;

const DESCRIPTORS = {
  claude: {
    variables: { key: 'ANTHROPIC_API_KEY', token: 'CLAUDE_CODE_OAUTH_TOKEN' },
    auths: AUTHS,
    abilities: ABILITIES,
    isPinned: true,
    needsModel: false,
    hasUltraEffort: false,
    hasOwnSandbox: false,
    reportsPrice: true,
    reportsQuota: true,
    needsBash: true,
  },
  codex: {
    variables: { key: 'OPENAI_API_KEY', token: null },
    auths: ['login', 'api-key', 'none'],
    abilities: ABILITIES,
    isPinned: true,
    needsModel: false,
    hasUltraEffort: true,
    hasOwnSandbox: true,
    reportsPrice: false,
    reportsQuota: true,
    needsBash: false,
  },
  opencode: { ...OVER_ACP, needsBash: false },
  gemini: { ...OVER_ACP, variables: { key: 'GEMINI_API_KEY', token: null }, needsModel: false },
  copilot: {
    ...OVER_ACP,
    variables: { key: 'OPENAI_API_KEY', token: 'COPILOT_GITHUB_TOKEN' },
    auths: ['login', 'token', 'api-key', 'none'],
  },
  acp: { ...OVER_ACP, auths: ['api-key', 'none'], abilities: [], isPinned: false, needsModel: false, needsBash: false },
} satisfies Record<string, ToolDescriptor>;

export type Tool = keyof typeof DESCRIPTORS;

export const TOOLS: Record<Tool, ToolDescriptor> = DESCRIPTORS;
export const TOOL_NAMES = Object.keys(TOOLS) as Tool[];
/** Those that a name alone is enough for. */
export const PINNED_TOOLS = TOOL_NAMES.filter((name) => TOOLS[name].isPinned);

export function isTool(name: unknown): name is Tool {
  return TOOL_NAMES.some((each) => each === name);
}

/** For a message, such as "claude, codex or gemini". */
export function toolsThat(fits: (tool: ToolDescriptor) => boolean): string {
  return either(TOOL_NAMES.filter((name) => fits(TOOLS[name])));
}

/** A server of the person's own gets no key unless the role says so. */
export function defaultAuth(baseUrl: unknown): Auth {
  return baseUrl ? 'none' : 'login';
}

/** Whether the CLI holds the credential and calls its vendor by itself, which is how a subscription works. */
export function isSubscription(auth: unknown): boolean {
  return auth === 'login' || auth === 'token';
}
