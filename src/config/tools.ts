// Every agent CLI that pilot can drive. How each is driven is in its adapter, under agents/.

/** What pilot must know of a CLI before it runs one. Features ask for these, and never for a tool's name. */
interface ToolDescriptor {
  /** The person's usual variables. A null token means that the CLI takes none. */
  variables: { key: string; token: string | null };
  hasUltraEffort: boolean;
  /** A sandbox of its own, whose mode `roles.*.sandbox` sets. */
  hasOwnSandbox: boolean;
  reportsPrice: boolean;
  /** It runs no command in a bare `sh`. */
  needsBash: boolean;
  /** Otherwise one build serves both C libraries. */
  hasMuslBuild: boolean;
  npmSpec(version: string, target: string): string;
  /** Where a file of that package goes, or null to leave it out. */
  place(path: string): string | null;
}

const DESCRIPTORS = {
  claude: {
    variables: { key: 'ANTHROPIC_API_KEY', token: 'CLAUDE_CODE_OAUTH_TOKEN' },
    hasUltraEffort: false,
    hasOwnSandbox: false,
    reportsPrice: true,
    needsBash: true,
    hasMuslBuild: true,
    npmSpec: (version, target): string => `@anthropic-ai/claude-code-${target}@${version}`,
    place: (path): string => path.replace(/^package\//, '').replace(/^claude$/, 'bin/claude'),
  },
  codex: {
    variables: { key: 'OPENAI_API_KEY', token: null },
    hasUltraEffort: true,
    hasOwnSandbox: true,
    reportsPrice: false,
    needsBash: false,
    hasMuslBuild: false,
    npmSpec: (version, target): string => `@openai/codex@${version}-${target}`,
    place: (path): string | null =>
      /^package\/vendor\/[^/]+\/(?!codex-resources\/voice\b)(.+)$/.exec(path)?.[1] ?? null,
  },
} satisfies Record<string, ToolDescriptor>;

export type Tool = keyof typeof DESCRIPTORS;

export const TOOLS: Record<Tool, ToolDescriptor> = DESCRIPTORS;
export const TOOL_NAMES = Object.keys(TOOLS) as Tool[];

export function isTool(name: unknown): name is Tool {
  return TOOL_NAMES.some((each) => each === name);
}

/** For a message, such as "claude or codex". */
export function toolsThat(fits: (tool: ToolDescriptor) => boolean = (): boolean => true): string {
  return TOOL_NAMES.filter((name) => fits(TOOLS[name])).join(' or ');
}
