import type { EventEmitter } from 'node:events';
import { PassThrough } from 'node:stream';
import type { AgentFailure } from '../../core/format/attempts.js';
import type { ModelReply } from '../../sandbox/broker/model-route.js';
import type { Command, Exit } from '../../sandbox/sandbox.js';
import { Tail } from '../../support/tail.js';
import type { AgentEvent, AgentSettings, Diagnostics, FinalEvent, Launch } from '../adapter.js';
import { adapters } from '../adapters.js';
import { lineSplitter } from '../lines.js';
import { withOutputLog } from './output-log.js';
import { type Alarm, type TimeLimits, Watchdog } from './watchdog.js';

export interface WatchedCall extends AgentSettings {
  /** Takes the CLI's stdout. Its stderr goes beside it, with `.stderr` added to the name. */
  logFile: string;
  /** Called just before the log's folder is made. */
  beforeLogging?(): void;
  limits: TimeLimits;
  signal: AbortSignal;
  /** The last event is the outcome's `ending`. */
  onEvent(event: AgentEvent): void;
}

export interface Cli extends Pick<Launch, 'dialogue'> {
  /** `stdin` is given only for a dialogue. */
  run(streams: Omit<Command, 'argv' | 'env'>): Promise<Exit>;
}

/** What else tells how a running CLI fares. */
export interface Witnesses {
  diagnostics: Diagnostics;
  replies: EventEmitter<{ reply: [ModelReply] }>;
  hasStarted(): Promise<void>;
}

export interface CliExit {
  code: number;
  final: FinalEvent | null;
  alarm: Alarm | null;
  stderrTail: string;
}

/** Runs an agent CLI to its end, or ends it, while logging and reading what it prints. The final event is held back. */
export async function watchCli(
  { run, dialogue }: Cli,
  attempt: WatchedCall,
  { diagnostics, replies, hasStarted }: Witnesses,
): Promise<CliExit> {
  const { reader, unlogged } = adapters[attempt.role.tool];
  const read = reader();
  const seen: Pick<CliExit, 'final' | 'alarm'> = { final: null, alarm: null };
  const stop = new AbortController();
  const broken = new AbortController();
  const watchdog = new Watchdog(attempt.limits, (alarm) => {
    seen.alarm = alarm;
    stop.abort();
  });
  const take = (event: AgentEvent): void => {
    watchdog.sawEvent(event);
    const failure = reasonToStop(event, attempt);
    if (event.type === 'result' || event.type === 'failed') {
      // What a CLI says as it is being ended describes the signal, not the attempt.
      if (seen.alarm === null) seen.final ??= event;
    } else if (failure !== null) {
      if (seen.alarm === null) seen.final ??= { type: 'failed', failure };
      stop.abort();
    } else if (event.type === 'streaming') watchdog.sawOutput();
    else attempt.onEvent(event);
  };
  replies.on('reply', (reply) => diagnostics.hear?.(reply).forEach(take));
  const [stdin, heard] = [new PassThrough(), new PassThrough({ objectMode: true })];
  const talk = dialogue?.({ stdin, lines: heard, emit: take, hasStarted });
  const lines = lineSplitter({
    onLine(line): void {
      read(line).forEach(take);
      if (talk !== undefined && heard.writable) heard.write(line);
    },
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
  const errorLines = lineSplitter({ onLine: (line) => diagnostics.read(line).forEach(take) });
  const errors = { unlogged: unlogged.stderr, onChunk: errorLines.push, copy: tail, onError };

  try {
    const signal = AbortSignal.any([attempt.signal, stop.signal, broken.signal]);
    attempt.beforeLogging?.();
    const { code } = await withOutputLog(attempt.logFile, { unlogged: unlogged.stdout, onChunk, onError }, (stdout) =>
      withOutputLog(`${attempt.logFile}.stderr`, errors, (stderr) =>
        run({ ...(talk && { stdin }), signal, stdout, stderr }),
      ),
    );
    broken.signal.throwIfAborted();
    lines.flush();
    heard.end();
    await talk;
    return { code, stderrTail: tail.text.trim(), ...seen };
  } finally {
    watchdog.stop();
    heard.end();
    replies.removeAllListeners();
  }
}

function reasonToStop(event: AgentEvent, { allowsExtraUsage, role }: WatchedCall): AgentFailure | null {
  if (event.type === 'stalled') return event.failure;
  if (event.type !== 'paid_credits' || allowsExtraUsage) return null;
  const message = `${role.tool} has used up its plan and turned to paid credits, which usage.extra_usage does not allow.`;
  return { cause: 'usage_limit', message, resetsAt: event.resetsAt };
}
