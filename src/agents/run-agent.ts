import type { AgentFailure, Spend } from '../core/format/attempts.js';
import type { Broker } from '../sandbox/broker/broker.js';
import type { Command, Sandbox } from '../sandbox/sandbox.js';
import { Tail } from '../support/tail.js';
import { type Credential, modelAccess } from './access.js';
import type { AgentEvent, AgentSettings, Launch, ModelAccess } from './adapter.js';
import { adapters } from './adapters.js';
import { resetAgentHome } from './agent-home.js';
import { lineSplitter } from './lines.js';
import { withOutputLog } from './output-log.js';
import { callsSkill } from './skills.js';
import { type Alarm, type TimeLimits, Watchdog } from './watchdog.js';

export interface AgentCall extends AgentSettings {
  sandbox: Sandbox;
  broker: Broker;
  credential: Credential;
  prompt: string;
  /** The task's id, or null for work on no one task. A conversation can be resumed only under the same topic. */
  topic: string | null;
  env: Record<string, string>;
  /** Takes the CLI's stdout. Its stderr goes beside it, with `.stderr` added to the name. */
  logFile: string;
  limits: TimeLimits;
  signal: AbortSignal;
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

type FinalEvent = Extract<AgentEvent, { type: 'result' | 'failed' }>;

type CliCommand = Required<Pick<Command, 'argv' | 'env' | 'stdin'>>;

interface CliExit {
  code: number;
  final: FinalEvent | null;
  alarm: Alarm | null;
  stderrTail: string;
}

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
  const command = await prepareCommand(attempt, access);
  const { env } = command;
  signal.throwIfAborted();
  const { revoke } = broker.grant(grant);
  const exit = await watchCli(command, { ...attempt, onEvent }).finally(revoke);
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

/** Resets the CLI's home, and gives the command that runs the CLI there. */
async function prepareCommand(attempt: AgentCall, access: ModelAccess): Promise<CliCommand> {
  const { sandbox, conversation, signal } = attempt;
  const adapter = adapters[attempt.role.tool];
  const launchWith = (prompt: string): Launch =>
    adapter.launch({
      ...attempt,
      prompt,
      access,
      paths: sandbox.paths,
      behindRunner: sandbox.kind === 'runner',
      callsSkill: callsSkill(attempt.prompt),
      stepLimit: attempt.limits.step,
    });
  const launch = launchWith(attempt.prompt);
  const homeEnv = await resetAgentHome(sandbox, adapter.home, launch.home, attempt.topic);
  const env = { ...attempt.env, ...launch.env, ...homeEnv };
  const stored = conversation === null ? null : { sandbox, env, conversation, signal: whileReading(signal) };
  const opening = (stored && (await adapter.restate?.(attempt.systemPrompt, stored))) ?? '';
  const prompt = opening + attempt.prompt;
  const { argv, stdin = prompt } = opening === '' ? launch : launchWith(prompt);
  return { argv, env, stdin };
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

/** Runs an agent CLI to its end, or ends it, while logging and reading what it prints. The final event is held back. */
async function watchCli(command: CliCommand, attempt: AgentCall): Promise<CliExit> {
  const read = adapters[attempt.role.tool].reader();
  const seen: Pick<CliExit, 'final' | 'alarm'> = { final: null, alarm: null };
  const overdue = new AbortController();
  const broken = new AbortController();
  const watchdog = new Watchdog(attempt.limits, (alarm) => {
    seen.alarm = alarm;
    overdue.abort();
  });
  const take = (event: AgentEvent): void => {
    watchdog.sawEvent(event);
    if (event.type !== 'result' && event.type !== 'failed') attempt.onEvent(event);
    // What a CLI says as it is being ended describes the signal, not the attempt.
    else if (seen.alarm === null) seen.final ??= event;
  };
  const lines = lineSplitter({
    onLine: (line) => read(line).forEach(take),
    onSkipped(): void {
      watchdog.sawSkippedLine();
      take({ type: 'notice', text: 'Skipped a line of output that was too long to read.' });
    },
  });
  const onChunk = (chunk: Buffer): void => {
    watchdog.sawOutput();
    lines.push(chunk);
  };
  const onError = (error: unknown): void => broken.abort(error);
  const tail = new Tail(2000);

  try {
    const signal = AbortSignal.any([attempt.signal, overdue.signal, broken.signal]);
    const { code } = await withOutputLog(attempt.logFile, { onChunk, onError }, (stdout) =>
      withOutputLog(`${attempt.logFile}.stderr`, { onChunk: (chunk) => tail.write(chunk), onError }, (stderr) =>
        attempt.sandbox.run({ ...command, signal, stdout, stderr }),
      ),
    );
    broken.signal.throwIfAborted();
    lines.flush();
    return { code, stderrTail: tail.text.trim(), ...seen };
  } finally {
    watchdog.stop();
  }
}
