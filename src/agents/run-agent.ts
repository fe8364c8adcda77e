import { EventEmitter } from 'node:events';
import type { AgentFailure, Spend } from '../core/format/attempts.js';
import type { Broker, Grant } from '../sandbox/broker/broker.js';
import { THE_WEB } from '../sandbox/broker/host-rules.js';
import type { ModelReply } from '../sandbox/broker/model-route.js';
import { swallow } from '../support/debug.js';
import { type Equipment, equip } from './abilities/abilities.js';
import { modelAccess } from './access.js';
import type { AgentEvent, FinalEvent, ModelAccess } from './adapter.js';
import { adapters } from './adapters.js';
import { resetAgentHome } from './agent-home.js';
import type { Credential } from './credentials.js';
import { type CallOutline, launchOf } from './launch.js';
import { NOTHING_ASIDE, setAside } from './set-aside.js';
import type { Standby } from './standby.js';
import { type Cli, type CliExit, type WatchedCall, watchCli } from './watching/watch-cli.js';

export interface AgentCall extends CallOutline, WatchedCall {
  broker: Broker;
  credential: Credential;
  prompt: string;
  /** Made in the same sandbox, which nothing has changed since. It is used up, whether or not it fits. */
  standby?: Standby | null;
  /** For a step that only judges: the paths that agents have changed since the base. */
  judges?(): Promise<string[]>;
  /** More to do in the sandbox before the model answers. */
  prepare?(): Promise<unknown>;
  /** The totals of the conversation that is resumed. */
  spentBefore?: Spend | null;
}

export interface AgentCallResult {
  ending: FinalEvent;
  spend: Spend | null;
  /** The calls that ended, by how. */
  toolCalls: { worked: number; failed: number };
}

const TRANSCRIPT_TIME_LIMIT = 30_000;

/** Runs the role's CLI once. Rejects with `signal.reason` when the signal aborts, and lets a `SandboxFault` through. */
export async function runAgent(attempt: AgentCall): Promise<AgentCallResult> {
  const { sandbox, broker, role, signal } = attempt;
  const adapter = adapters[role.tool];
  const tally: Omit<AgentCallResult, 'ending'> = { spend: null, toolCalls: { worked: 0, failed: 0 } };
  let conversation: string | undefined;
  const onEvent = (given: AgentEvent): void => {
    const event = adapter.countsPerCall ? withEarlierSpend(given, attempt.spentBefore) : given;
    if (event.type === 'conversation') conversation = event.id;
    if (event.type === 'spend') tally.spend = event.spend;
    if (event.type === 'tool_finished') tally.toolCalls[event.failed ? 'failed' : 'worked']++;
    attempt.onEvent(event);
  };

  signal.throwIfAborted();
  let retryAt: number | undefined;
  const replies = new EventEmitter<{ reply: [ModelReply] }>();
  const onReply = (reply: ModelReply): void => {
    retryAt = reply.retryAt;
    replies.emit('reply', reply);
  };
  const { access, grant } = modelAccess(
    role,
    attempt.credential,
    sandbox.gateway,
    onReply,
    attempt.standby?.placeholder,
  );
  const equipment = equip(role, attempt.resources, sandbox);
  const diagnostics = adapter.diagnostics(role.model);
  const aside = adapter.readsClone ? await setAside(sandbox, (await attempt.judges?.()) ?? []) : NOTHING_ASIDE;
  const preparing = Promise.resolve(attempt.prepare?.());
  // The broker can hold a model call back. Without it, the CLI itself has to wait.
  const [{ cli, env }] = await Promise.all([
    prepareCli({ ...attempt, prompt: aside.notice + attempt.prompt }, access, equipment),
    grant.endpoint === undefined ? preparing : void preparing.catch(swallow),
  ]);
  signal.throwIfAborted();
  const web = role.web && adapter.vendorsWebPaths === undefined ? [{ hosts: [THE_WEB] }] : [];
  const open = [heldUntil(preparing, grant), ...equipment.grants, ...web].map((each) => broker.grant(each));
  const exit = await watchCli(
    cli,
    { ...attempt, onEvent },
    { diagnostics, replies, hasStarted: aside.hasStarted },
  ).finally(() => {
    for (const { revoke } of open) revoke();
  });
  await preparing;
  await aside.hasEnded();
  signal.throwIfAborted();

  const transcript =
    conversation === undefined
      ? undefined
      : await adapter.readTranscript?.({
          sandbox,
          env,
          conversation,
          failure: exit.final?.type === 'failed' ? exit.final.failure : null,
          signal: whileReading(signal),
        });
  signal.throwIfAborted();
  transcript?.events.forEach(onEvent);

  const failed = (failure: AgentFailure): FinalEvent => {
    // The broker saw the header itself. A CLI rounds the wait, or keeps it to itself.
    if (failure.cause === 'transient' && retryAt !== undefined)
      return { type: 'failed', failure: { ...failure, resetsAt: retryAt } };
    // A kill can leave a conversation's file empty or torn, and no later try would open it either.
    const isLost = failure.cause === 'other' && attempt.conversation !== null && conversation === undefined;
    return { type: 'failed', failure: isLost ? { ...failure, cause: 'lost_conversation' } : failure };
  };
  const reported = diagnostics.correct(
    exit.final?.type === 'result'
      ? exit.final
      : { type: 'failed', failure: transcript?.failure ?? exit.final?.failure ?? unreportedFailure(exit, attempt) },
  );
  const ending = reported.type === 'result' ? reported : failed(reported.failure);
  onEvent(ending);
  return { ending, ...tally };
}

/** Resets the CLI's home, unless the standby has, and gives the way to run the CLI there. */
async function prepareCli(
  attempt: AgentCall,
  access: ModelAccess,
  equipment: Equipment,
): Promise<{ cli: Cli; env: Record<string, string> }> {
  const { sandbox, conversation, signal, topic } = attempt;
  const adapter = adapters[attempt.role.tool];
  const launch = launchOf(attempt, attempt.prompt, access, equipment);
  const standby = (await attempt.standby?.serves(launch, topic)) ? attempt.standby : null;
  const homeEnv = standby?.homeEnv ?? (await resetAgentHome(sandbox, adapter.home, launch.home, topic));
  const env = { ...launch.env, ...homeEnv };
  const stored = conversation === null ? null : { sandbox, env, conversation, signal: whileReading(signal) };
  const opening = (stored && (await adapter.restate?.(attempt.systemPrompt, stored))) ?? '';
  const prompt = opening + attempt.prompt;
  const { argv, stdin = prompt, dialogue } = opening === '' ? launch : launchOf(attempt, prompt, access, equipment);
  const run: Cli['run'] = (streams) =>
    standby?.cli?.prompt(prompt, streams) ?? sandbox.run({ argv, env, stdin, ...streams });
  return { cli: { run, dialogue }, env };
}

/** The same grant, whose model calls wait for `ready`, and are refused if that fails. */
function heldUntil(ready: Promise<unknown>, grant: Grant): Grant {
  const { endpoint } = grant;
  if (endpoint === undefined) return grant;
  return { ...grant, endpoint: { ...endpoint, route: (...call) => ready.then(() => endpoint.route(...call)) } };
}

function withEarlierSpend(event: AgentEvent, earlier: Spend | null | undefined): AgentEvent {
  if (event.type !== 'spend' || !earlier) return event;
  const inputTokens = event.spend.inputTokens + earlier.inputTokens;
  const outputTokens = event.spend.outputTokens + earlier.outputTokens;
  return { type: 'spend', spend: { ...event.spend, inputTokens, outputTokens } };
}

function whileReading(signal: AbortSignal): AbortSignal {
  return AbortSignal.any([signal, AbortSignal.timeout(TRANSCRIPT_TIME_LIMIT)]);
}

function unreportedFailure({ alarm, code, stderrTail }: CliExit, { role: { tool }, limits }: AgentCall): AgentFailure {
  if (alarm === 'timeout') {
    return { cause: 'timeout', message: `${tool} was still working after ${limits.step / 1000}s (limits.step).` };
  }
  if (alarm === 'idle') {
    return { cause: 'idle', message: `${tool} printed nothing for ${limits.idle / 1000}s (limits.idle).` };
  }
  const message = `${tool} exited with code ${code} and gave no result.\n${stderrTail}`.trim();
  return { cause: code === 0 ? 'no_result' : adapters[tool].causeOfEarlyExit(stderrTail), message };
}
