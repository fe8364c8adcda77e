import type { RoleConfig } from '../config/config.js';
import { TOOLS } from '../config/tools.js';
import type { Platform } from './platform.js';

// The npm packages that hold the programs which pilot puts in a sandbox. Their versions are in config/agent-clis.json.

/** One build for each platform. */
export interface NativePackage {
  /** The last part of the package's name. */
  target(platform: Platform): string;
  spec(version: string, target: string): string;
  /** Where a file of the package goes, or null to leave it out. */
  place(path: string): string | null;
  needs?: readonly Program[];
}

/** It runs on pilot's own Node, whatever the project's is. */
export interface NodePackage {
  name: string;
  entry: string;
  systemPackages: readonly string[];
}

export const BROWSER_PROGRAM = 'playwright-mcp';

const inPackage = (path: string): string => path.replace(/^package\//, '');

const PACKAGES: Record<string, NativePackage | NodePackage> = {
  claude: {
    target: ({ os, arch, musl }) => `${os}-${arch}${musl ? '-musl' : ''}`,
    spec: (version, target) => `@anthropic-ai/claude-code-${target}@${version}`,
    place: (path) => inPackage(path).replace(/^claude$/, 'bin/claude'),
  },
  codex: {
    // One build serves both C libraries.
    target: ({ os, arch }) => `${os}-${arch}`,
    spec: (version, target) => `@openai/codex@${version}-${target}`,
    place: (path) => /^package\/vendor\/[^/]+\/(?!codex-resources\/voice\b)(.+)$/.exec(path)?.[1] ?? null,
  },
  opencode: {
    // The other build for x64 needs AVX2, which emulators lack.
    target: ({ os, arch, musl }) => `${os}-${arch}${arch === 'x64' ? '-baseline' : ''}${musl ? '-musl' : ''}`,
    spec: (version, target) => `opencode-${target}@${version}`,
    // It would download one.
    needs: ['rg'],
    place: inPackage,
  },
  rg: {
    target: ({ os, arch }) => `${os}-${arch}`,
    spec: (version, target) => `@vscode/ripgrep-${target}@${version}`,
    place: inPackage,
  },
  gemini: { name: '@google/gemini-cli', entry: 'bundle/gemini.js', systemPackages: [] },
  copilot: {
    target: ({ os, arch, musl }) => `${os}${musl ? 'musl' : ''}-${arch}`,
    spec: (version, target) => `@github/copilot-${target}@${version}`,
    place: (path) => inPackage(path).replace(/^copilot$/, 'bin/copilot'),
  },
  [BROWSER_PROGRAM]: { name: '@playwright/mcp', entry: 'cli.js', systemPackages: ['chromium'] },
};

/** A command in a sandbox: `codex` for the pinned version, and `codex@1.2.3` for another. */
export type Program = string;

export function programOf({ tool, version }: Pick<RoleConfig, 'tool' | 'version'>): Program {
  return version === null ? tool : `${tool}@${version}`;
}

/** What must be fetched for these roles, and nothing more. */
export function programsFor(roles: readonly RoleConfig[]): Program[] {
  const programs = roles
    .filter(({ runner }) => runner === null)
    .flatMap((role) => [
      ...(TOOLS[role.tool].isPinned ? [programOf(role)] : []),
      ...(role.browser ? [BROWSER_PROGRAM] : []),
    ]);
  const needed = programs.map(packageOf).flatMap((each) => ('needs' in each && each.needs) || []);
  return [...new Set([...programs, ...needed])].sort();
}

export function packageOf(program: Program): NativePackage | NodePackage {
  const found = PACKAGES[program.replace(/@.*/, '')];
  if (found === undefined) throw new Error(`No package holds ${program}.`);
  return found;
}

export function nodePackagesOf(programs: readonly Program[]): NodePackage[] {
  return programs.map(packageOf).filter((each) => 'entry' in each);
}

/** `sandbox.packages`, and what the programs need besides. */
export function systemPackagesOf(programs: readonly Program[], own: readonly string[]): string[] {
  return [...new Set([...own, ...nodePackagesOf(programs).flatMap(({ systemPackages }) => systemPackages)])];
}
