import type { z } from 'zod';
import type { Recovery } from '../core/format/records.js';
import type { configSchema } from './schema.js';

// The config's types. They follow from the schemas in schema.ts and tables/, where each key is described.

type Parsed = z.output<typeof configSchema>;

/** `koryluspilot.toml` with every default filled in. Durations are milliseconds. */
export interface Config extends Omit<Parsed, 'recovery'> {
  reviewers: string[];
  sandbox: SandboxConfig;
  recovery: Omit<Recovery, 'roles'>;
  /** Always holds `implementer`, `designer` and every reviewer. */
  roles: Record<string, RoleConfig>;
}

export type SandboxConfig = Parsed['sandbox'] & {
  /** No key of the file: the name of a service that doctor is trying to do without. It still resolves. */
  vacatedName?: string;
};

export type RoleConfig = Parsed['roles'][string] & {
  name: string;
  /** Whose sign-in it uses: its own, or the implementer's for a designer that has no table. */
  signIn: string;
};

export type { GateCommand } from './gate-commands.js';
export type GateConfig = Parsed['gate'];
export type KubernetesConfig = Parsed['kubernetes'];
export type McpConfig = Parsed['mcp'][string];
export type NotifyConfig = Parsed['notify'];
export type PromptName = keyof Parsed['prompts'];
export type ProtectedArea = Parsed['protected'][number];
export type ServiceConfig = SandboxConfig['services'][number];
export type UsageConfig = Parsed['usage'];
export type Watch = GateConfig['watch'][number];
