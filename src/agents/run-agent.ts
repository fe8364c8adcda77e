import type { AgentFailure, Spend } from '../core/format/attempts.js';
import type { Broker } from '../sandbox/broker/broker.js';
import { type Credential, modelAccess } from './access.js';
import type { AgentSettings, Launch, ModelAccess } from './adapter.js';
import { adapters } from './adapters.js';
import { resetAgentHome } from './agent-home.js';
import type { AgentEvent } from './events.js';
import { callsSkill } from './skills.js';
import { type CliExit, type FinalEvent, type WatchOptions, watchCli } from './watch-cli.js';

export interface AgentCall extends AgentSettings, Omit<WatchOptions, 'read'> {
  broker: Broker;
  credential: Credential;
  prompt: string;
  /** The task's id, or null for work on no one task. A conversation can be resumed only under the same topic. */
  topic: string | null;
  env: Record<string, string>;
  /** The last event is the outcome's `ending`. */
  onEvent(event: AgentEvent): void;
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
  const onEvent = (event: AgentEvent): void => {
    if (event.type === 'conversation') conversation = event.id;
    if (event.type === 'spend') tally.spend = event.spend;
    if (event.type === 'tool_finished') tally.toolCalls[event.failed ? 'failed' : 'worked']++;
    attempt.onEvent(event);
  };

  signal.throwIfAborted();
  const { access, grant } = modelAccess(role, attempt.credential, sandbox.gateway);
  const { argv, env } = await prepare(attempt, access);
  signal.throwIfAborted();
  const { revoke } = broker.grant(grant);
  const watch = { ...attempt, read: adapter.reader(), onEvent };
  const exit = await watchCli({ argv, env, stdin: attempt.prompt }, watch).finally(revoke);
  signal.throwIfAborted();

  const transcript =
    conversation === undefined
      ? undefined
      : await adapter.readTranscript?.({
          sandbox,
          env,
          conversation,
          failure: exit.final?.type === 'failed' ? exit.final.failure : null,
          signal: AbortSignal.any([signal, AbortSignal.timeout(TRANSCRIPT_TIME_LIMIT)]),
        });
  signal.throwIfAborted();
  transcript?.events.forEach(onEvent);

  const failed = (failure: AgentFailure): FinalEvent => {
    // A kill can leave a conversation's file empty or torn, and no later try would open it either.
    const isLost = failure.cause === 'other' && attempt.conversation !== null && conversation === undefined;
    return { type: 'failed', failure: isLost ? { ...failure, cause: 'lost_conversation' } : failure };
  };
  const ending =
    exit.final?.type === 'result'
      ? exit.final
      : failed(transcript?.failure ?? exit.final?.failure ?? unreportedFailure(exit, attempt));
  onEvent(ending);
  return { ending, ...tally };
}

async function prepare(attempt: AgentCall, access: ModelAccess): Promise<Launch> {
  const { sandbox, role, limits } = attempt;
  const adapter = adapters[role.tool];
  const { argv, env, home } = adapter.launch({
    ...attempt,
    access,
    paths: sandbox.paths,
    behindRunner: sandbox.kind === 'runner',
    callsSkill: callsSkill(attempt.prompt),
    stepLimit: limits.step,
  });
  const homeEnv = await resetAgentHome(sandbox, adapter.home, home, attempt.topic);
  return { argv, env: { ...attempt.env, ...env, ...homeEnv } };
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
