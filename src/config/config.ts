import type { CheckName } from '../core/format/findings.js';
import type { Grouping } from '../core/format/tasks.js';
import type { Tool } from './tools.js';

export type Auth = 'login' | 'token' | 'api-key';
export type PromptName = 'implement' | 'rework' | 'review' | 'fix' | 'final_review' | 'feedback' | 'plan';

/** `koryluspilot.toml` with every default filled in. Durations are milliseconds. */
export interface Config {
  project: string | null;
  baseBranch: string | null;
  maxReviews: number;
  reviewers: string[];
  finalReview: boolean;
  documentsDir: string;
  plan: Grouping;
  hub: { upstream: string | null; path: string | null };
  sandbox: SandboxConfig;
  kubernetes: KubernetesConfig;
  /** Always holds `implementer`, `designer` and every reviewer. */
  roles: Record<string, RoleConfig>;
  gate: GateConfig;
  protected: ProtectedArea[];
  limits: Limits;
  usage: UsageConfig;
  notify: NotifyConfig;
  report: { addr: string; hosts: string[]; setup: string[] };
  /** Files, relative to the repository, that replace shipped prompts. */
  prompts: Partial<Record<PromptName, string>>;
}

export interface KubernetesConfig {
  /** A repository with no tag. Null only when the runtime is another. */
  repository: string | null;
  context: string | null;
  namespace: string | null;
  architecture: 'amd64' | 'arm64';
  pullSecret: string | null;
  storageClass: string | null;
  nodeSelector: Record<string, string>;
  cpuRequest: number;
  cpuLimit: number;
  memoryRequestBytes: number;
  diskBytes: number;
  startTimeout: number;
  acceptOpenNetwork: boolean;
}

export interface SandboxConfig {
  runtime: 'docker' | 'kubernetes' | 'host';
  image: string;
  /** Relative to the repository. When set, it is built and `image` is not used. */
  dockerfile: string | null;
  /** Where pilot's own Node comes from when the project's image has none. */
  nodeImage: string;
  setup: string[];
  setupInputs: string[];
  /** What `setup` may reach beyond `allowHosts`. */
  setupHosts: string[];
  /** The names of the person's variables that `setup` alone gets, and only as the base defines it. */
  setupSecrets: string[];
  allowHosts: string[];
  /** Plain variables for every command. */
  env: Record<string, string>;
  services: ServiceConfig[];
  /** No key of the file: the name of a service that doctor is trying to do without. It still resolves. */
  vacatedName?: string;
  /** System packages to add to the image. */
  packages: string[];
  /** A PEM file, absolute or relative to the repository. Null means those that the environment names. */
  caFile: string | null;
  /** What the repository may have although sandboxes get none of its content. */
  without: ('submodules' | 'lfs')[];
  memoryBytes: number;
  pids: number;
}

/** A side container that a sandbox reaches on `localhost` and by its name. */
export interface ServiceConfig {
  name: string;
  image: string;
  env: Record<string, string>;
  /** Replaces the image's own command. Its entrypoint stays. */
  command: string[] | null;
  /** A shell command in the service's container that succeeds once it is ready. */
  ready: string | null;
  /** With no `ready`, the service is ready when this port takes connections. */
  port: number | null;
}

export interface RoleConfig {
  name: string;
  /** Whose sign-in it uses: its own, or the implementer's for a designer that has no table. */
  signIn: string;
  tool: Tool;
  model: string | null;
  effort: string | null;
  fixEffort: string | null;
  /** Codex's own sandbox mode, which applies behind a runner. */
  sandbox: 'read-only' | 'workspace-write' | 'danger-full-access' | null;
  runner: string[] | null;
  auth: Auth;
  /** The host's variable that holds the key or token. Null means the tool's usual one. */
  apiKeyEnv: string | null;
  baseUrl: string | null;
  /** The role that takes a step when this one would wait long for its quota. */
  fallback: string | null;
}

export interface GateConfig {
  runner: string[] | null;
  /** By platform. `""` serves tasks without one, and `"*"` any platform that has no entry. */
  commands: Record<string, GateCommand[]>;
  /** Run on an agent's files before they are taken. */
  format: GateCommand[];
  policy: Partial<Record<CheckName, 'stop' | 'review' | 'report'>>;
  testEvidence: boolean;
  maxReworks: number;
  suppressPatterns: string[];
  testGlobs: string[];
  generatedGlobs: string[];
  /** Null when the config does not state one. */
  sizeFactor: number | null;
  watch: Watch[];
}

export interface GateCommand {
  run: string;
  /** Globs, of which a changed path must match one. Empty means always. */
  paths: string[];
  dir: string | null;
  env: Record<string, string>;
  /** It runs once, at the plan's end. */
  final: boolean;
}

export interface Watch {
  name: string;
  path: string;
  runner: string[] | null;
  exclude: string[];
  projectPath: string | null;
}

export interface ProtectedArea {
  name: string;
  label: string;
  paths: string[];
  patterns: string[];
  goFuncsCalling: string[];
  goImportPrefix: string | null;
  onUndeclared: 'stop' | 'report';
  reviewPoints: string[];
}

export interface Limits {
  step: number;
  idle: number;
  gate: number;
  retryDelay: number;
  budgetUsd: number | null;
}

export interface UsageConfig {
  fiveHourCap: number;
  weeklyCap: number;
  fiveHourEstimate: number;
  weeklyEstimate: number;
  safetyFactor: number;
  resetMargin: number;
  /** A wait of this length calls for a fallback and a notification. */
  longWait: number;
}

export interface NotifyConfig {
  command: string[] | null;
  webhook: string | null;
  /** The host's variable that holds the webhook's URL. */
  webhookEnv: string | null;
  /** Null when the URL's host decides. */
  format: 'json' | 'ntfy' | null;
}
