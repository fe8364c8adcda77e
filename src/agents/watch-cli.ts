import type { Command, Sandbox } from '../sandbox/sandbox.js';
import type { LineReader } from './adapter.js';
import type { AgentEvent } from './events.js';
import { lineSplitter } from './lines.js';
import { type OutputObserver, openOutputLog } from './output-log.js';
import { type Alarm, type TimeLimits, Watchdog } from './watchdog.js';

export type FinalEvent = Extract<AgentEvent, { type: 'result' | 'failed' }>;

export interface Watch {
  sandbox: Sandbox;
  read: LineReader;
  logFile: string;
  limits: TimeLimits;
  signal: AbortSignal;
  /** Gets every event but the final one. */
  onEvent(event: AgentEvent): void;
}

export interface CliExit {
  code: number;
  final: FinalEvent | null;
  alarm: Alarm | null;
  stderrTail: string;
}

/** Runs an agent CLI to its end, or ends it, while logging and reading what it prints. */
export async function watchCli(command: Pick<Command, 'argv' | 'env' | 'stdin'>, watch: Watch): Promise<CliExit> {
  const seen: Pick<CliExit, 'final' | 'alarm'> = { final: null, alarm: null };
  const overdue = new AbortController();
  const broken = new AbortController();
  const watchdog = new Watchdog(watch.limits, (alarm) => {
    seen.alarm = alarm;
    overdue.abort();
  });
  const take = (event: AgentEvent): void => {
    watchdog.sawEvent(event);
    if (event.type !== 'result' && event.type !== 'failed') watch.onEvent(event);
    // What a CLI says as it is being ended describes the signal, not the attempt.
    else if (seen.alarm === null) seen.final ??= event;
  };
  const lines = lineSplitter({
    onLine: (line) => watch.read(line).forEach(take),
    onSkipped(): void {
      watchdog.sawSkippedLine();
      take({ type: 'notice', text: 'Skipped a line of output that was too long to read. The log holds it.' });
    },
  });
  const onChunk = (chunk: Buffer): void => {
    watchdog.sawOutput();
    lines.push(chunk);
  };
  const onError = (error: unknown): void => broken.abort(error);

  try {
    const signal = AbortSignal.any([watch.signal, overdue.signal, broken.signal]);
    const exit = await runLogged({ ...command, signal }, watch, { onChunk, onError });
    broken.signal.throwIfAborted();
    lines.flush();
    return { ...exit, ...seen };
  } finally {
    watchdog.stop();
  }
}

async function runLogged(
  command: Command,
  { sandbox, logFile }: Watch,
  observer: OutputObserver,
): Promise<Pick<CliExit, 'code' | 'stderrTail'>> {
  const stdout = await openOutputLog(logFile, observer);
  try {
    const stderr = await openOutputLog(`${logFile}.stderr`, { onError: observer.onError });
    const { code } = await sandbox
      .run({ ...command, stdout: stdout.stream, stderr: stderr.stream })
      .finally(stderr.close);
    return { code, stderrTail: stderr.tail() };
  } finally {
    await stdout.close();
  }
}
