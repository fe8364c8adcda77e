import type { Command, Sandbox } from '../sandbox/sandbox.js';
import { Tail } from '../support/tail.js';
import type { LineReader } from './adapter.js';
import type { AgentEvent } from './events.js';
import { lineSplitter } from './lines.js';
import { withOutputLog } from './output-log.js';
import { type Alarm, type TimeLimits, Watchdog } from './watchdog.js';

export type FinalEvent = Extract<AgentEvent, { type: 'result' | 'failed' }>;

export interface WatchOptions {
  sandbox: Sandbox;
  read: LineReader;
  /** Takes the CLI's stdout. Its stderr goes beside it, with `.stderr` added to the name. */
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
export async function watchCli(
  command: Pick<Command, 'argv' | 'env' | 'stdin'>,
  watch: WatchOptions,
): Promise<CliExit> {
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
  const tail = new Tail(2000);

  try {
    const signal = AbortSignal.any([watch.signal, overdue.signal, broken.signal]);
    const { code } = await withOutputLog(watch.logFile, { onChunk, onError }, (stdout) =>
      withOutputLog(`${watch.logFile}.stderr`, { onChunk: (chunk) => tail.write(chunk), onError }, (stderr) =>
        watch.sandbox.run({ ...command, signal, stdout, stderr }),
      ),
    );
    broken.signal.throwIfAborted();
    lines.flush();
    return { code, stderrTail: tail.text.trim(), ...seen };
  } finally {
    watchdog.stop();
  }
}
