import type { Writable } from 'node:stream';
import { z } from 'zod';
import type { RoleConfig } from '../config/config.js';
import type { AgentFailure, QuotaReading, Spend } from '../core/format/attempts.js';
import type { UsageAnswer } from '../core/policy/quota.js';
import type { Upstream } from '../sandbox/broker/key-swap.js';
import type { ModelReply } from '../sandbox/broker/model-route.js';
import type { Sandbox, SandboxPaths } from '../sandbox/sandbox.js';
import type { Abilities } from './abilities/abilities.js';
import type { Wire } from './scripted/wire.js';
import type { Files } from './stdin-files.js';

/** Everything that pilot knows about one agent CLI. */
export interface AgentAdapter {
  /** What the CLI needs when it holds its own credential: the model, signing in and refreshing. */
  vendorHosts: readonly string[];
  /** Likewise, but these serve no model, so the gate may be allowed them. */
  accountHosts?: readonly string[];
  api: Upstream & { keyHeader: string };
  /** Its vendor's protocol, for the scripted model. */
  wire: Wire;
  home: AgentHome;
  /** Null for a CLI that pilot cannot sign in. */
  signIn: SignIn | null;
  /** For a CLI whose search and fetch run at the vendor, and so need no host to be opened: their paths in the API. */
  vendorsWebPaths?: readonly string[];
  /** It counts the tokens of one call, and not of the whole conversation. */
  countsPerCall?: boolean;
  /** It loads settings from its working folder whatever it is told, so those are set aside. */
  readsClone?: boolean;
  launch(request: LaunchRequest): Launch;
  /** For a CLI that can start up first and take its prompt later. */
  earlyStart?: EarlyStart;
  /** For one that builds things in a new home: the arguments with which it does only that, and ends. */
  settleIn?: readonly string[];
  /** A reader for one run's stdout, live or stored. */
  reader(): LineReader;
  /** A reader for one run's stderr. `model` is the role's. */
  diagnostics(model: string | null): Diagnostics;
  /** How the lines begin that are read but not stored, since they would swell the logs. */
  unlogged: { stdout?: RegExp; stderr?: RegExp };
  /** Why the CLI ended without a final event. */
  causeOfEarlyExit(stderr: string): AgentFailure['cause'];
  usageQuery?: UsageQuery;
  /** What must open the prompt of a resumed conversation, for a CLI that would keep an earlier system prompt. */
  restate?(systemPrompt: string, stored: StoredConversation): Promise<string>;
  /** Fetches what stdout leaves out, once the CLI has ended. */
  readTranscript?(run: FinishedRun): Promise<Transcript>;
}

export interface EarlyStart {
  /** Added to the launch's arguments. */
  flags: readonly string[];
  /** The whole of its stdin. */
  asInput(prompt: string): string;
}

export interface SignIn {
  args: readonly string[];
  /** The arguments with which it exits 0 when there is a sign-in, and calls nobody. Without them, a file tells. */
  status?: readonly string[];
  env: Readonly<Record<string, string>>;
  home?: HomeSetup;
  /** Open while the person signs in, and at no other time. */
  hosts?: readonly string[];
  /** What the person must know or do first, as a sentence without its full stop. */
  precondition?: string;
}

/** How a signed-in CLI is asked for its quota, in JSON lines and with no model call. */
interface UsageQuery {
  /** Its `argv` lacks the program. */
  launch: Launch;
  requests: readonly object[];
  /** The answer, if this message holds it. */
  read(message: unknown): UsageAnswer | undefined;
}

export interface AgentHome {
  /** The variable that tells the CLI where its home is. */
  variable: string;
  credentialFile: string;
  /** What that file holds only when there is a sign-in, as a pattern for grep. By default, anything. */
  signedInSign?: string;
  conversationsFolder: string;
}

/** How the CLI gets at its model. */
export type ModelAccess =
  | { kind: 'own' }
  | { kind: 'token'; token: string }
  | { kind: 'api-key' | 'bedrock' | 'vertex' | 'scripted'; gateway: string; placeholder: string };

/** What the caller chooses for one run of a CLI. */
export interface AgentSettings {
  role: RoleConfig;
  effort: string | null;
  /** What must outlive a compaction of the conversation. It holds for this call, whatever earlier ones had. */
  systemPrompt: string;
  /** Whether a subscription that has met a limit may go on with paid credits. */
  allowsExtraUsage: boolean;
  /** A JSON Schema. */
  resultSchema: object;
  /** The conversation to resume. */
  conversation: string | null;
  /** What this call may cost, for a CLI that can keep to that. */
  budgetUsd: number | null;
}

export interface LaunchRequest extends AgentSettings {
  prompt: string;
  access: ModelAccess;
  abilities: Abilities;
  paths: SandboxPaths;
  /** There, the CLI's home is its owner's, and pilot's sandbox does not stand in for the CLI's own checks. */
  behindRunner: boolean;
  /** The prompt opens with the name of a skill. */
  callsSkill: boolean;
  stepLimit: number;
}

export interface Launch {
  argv: string[];
  env: Record<string, string>;
  /** The prompt, unless this is given. */
  stdin?: Buffer;
  /** For a CLI that is talked to while it runs, in place of a prompt on stdin. */
  dialogue?: Dialogue;
  home?: HomeSetup;
}

/** It reports how it went through `emit`, and never rejects. */
export type Dialogue = (cli: {
  stdin: Writable;
  /** The lines of its stdout. They end when the CLI does. */
  lines: AsyncIterable<string>;
  emit(event: AgentEvent): void;
  /** To be awaited once the model is at work, and before a tool runs. */
  hasStarted(): Promise<void>;
}) => Promise<void>;

export interface HomeSetup {
  files: Files;
  /** A fixed `sh` script, run in the clone once the files are written. `$home` is the CLI's home. */
  script?: string;
}

/** Lines that it does not know give no events. */
export type LineReader = (line: string) => AgentEvent[];

/** Follows the CLI's own log, for what stdout leaves out or gets wrong. */
export interface Diagnostics {
  read: LineReader;
  /** For a CLI whose own account of a model call cannot be relied on. */
  hear?(reply: ModelReply): AgentEvent[];
  /** Called once the CLI has ended, since its two streams arrive in no fixed order. */
  correct(ending: FinalEvent): FinalEvent;
}

export interface StoredConversation {
  sandbox: Sandbox;
  env: Record<string, string>;
  conversation: string;
  signal: AbortSignal;
}

export interface FinishedRun extends StoredConversation {
  /** As stdout gave it. */
  failure: AgentFailure | null;
}

export interface Transcript {
  events: AgentEvent[];
  failure: AgentFailure | null;
}

/** What an agent CLI does, in the same words for every CLI. */
export type AgentEvent =
  | { type: 'conversation'; id: string }
  | { type: 'said'; text: string }
  | { type: 'tool_started'; id: string; tool: string; detail: string }
  | { type: 'tool_finished'; id: string; output: string; failed: boolean }
  /** A warning is about something that the role will lack all night. */
  | { type: 'notice'; text: string; isWarning?: boolean }
  | { type: 'quota'; readings: QuotaReading[] }
  | { type: 'spend'; spend: Spend }
  /** A piece of a reply has arrived. */
  | { type: 'streaming' }
  /** A subscription is being served on paid credits, until its window resets. */
  | { type: 'paid_credits'; resetsAt: number | undefined }
  /** The CLI means to wait this failure out itself, for longer than pilot lets it. */
  | { type: 'stalled'; failure: AgentFailure }
  /** Final. The value has not been checked against any schema. */
  | { type: 'result'; value: unknown }
  /** Final. */
  | { type: 'failed'; failure: AgentFailure };

export type FinalEvent = Extract<AgentEvent, { type: 'result' | 'failed' }>;

/** It comes out of a sandbox and goes back in as an argument, so it must not look like a flag. */
export const conversationIdSchema = z.string().regex(/^\w[\w.-]{0,199}$/);

export function flag(name: string, value: string | null): string[] {
  return value === null ? [] : [name, value];
}
