import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { finished, pipeline } from 'node:stream/promises';
import type { GateCommand } from '../config/config.js';
import type { CommandRun } from '../core/format/records.js';
import { hasFailed } from '../core/state/command-results.js';
import { redacting } from '../sandbox/broker/redact.js';
import type { Command, Sandbox } from '../sandbox/sandbox.js';
import { followAwakeTime } from '../support/awake-time.js';
import { CappedLog } from '../support/capped-log.js';
import type { Clock } from '../support/clock.js';
import { orElse } from '../support/debug.js';
import { failuresIn } from '../support/failures.js';
import { Tail } from '../support/tail.js';
import { plain, shellWord } from '../support/text.js';

interface CommandDeps {
  repoRoot: string;
  /** Relative to the repository. */
  logDir: string;
  timeLimit: number;
  clock: Clock;
  signal: AbortSignal;
  onStart(command: string): void;
}

/** Turns a shell script into the sandbox call that runs it. */
export type Launcher = (script: string) => Pick<Command, 'argv' | 'stdin' | 'env'> & {
  /** Texts to keep out of the log and the output. */
  hidden?: readonly string[];
};

export type ProjectCommand = Pick<GateCommand, 'run' | 'dir' | 'env'>;

const OUTPUT_KEPT = 8000;

/** Agents have these too, so that a command does for them what it will do in the gate. */
export const GATE_ENV = { CI: 'true' };

/** Runs the project's own commands, each with a numbered log and a time limit. */
export class CommandRunner {
  readonly #deps: CommandDeps;
  #count = 0;

  constructor(deps: CommandDeps) {
    this.#deps = deps;
  }

  /** The path on this machine of a run's log. */
  fileOf({ log }: CommandRun): string {
    return join(this.#deps.repoRoot, log);
  }

  async run(
    sandbox: Sandbox,
    { run, dir, env }: ProjectCommand,
    launch: Launcher = inShell,
    ownLimit = Number.POSITIVE_INFINITY,
  ): Promise<CommandRun> {
    const { repoRoot, logDir, clock, signal, onStart } = this.#deps;
    const timeLimit = Math.min(this.#deps.timeLimit, ownLimit);
    const command = labelOf({ run, dir, env });
    const log = `${logDir}/command-${++this.#count}.log`;
    onStart(command);
    const file = await CappedLog.open(join(repoRoot, log));
    const { hidden = [], ...call } = launch(dir === null ? run : `cd ./${shellWord(dir)} || exit\n${run}`);
    const kept = new Tail(OUTPUT_KEPT, file);
    const output = redacting(...hidden);
    const timeout = new AbortController();
    const stopTimer = followAwakeTime((elapsed) => {
      if (elapsed >= timeLimit) timeout.abort();
    });
    const startedAt = clock.now();
    const [{ code }] = await Promise.all([
      sandbox
        .run({
          ...call,
          env: { ...GATE_ENV, ...env, ...call.env },
          stdout: output,
          stderr: output,
          signal: AbortSignal.any([signal, timeout.signal]),
        })
        .finally(() => output.end()),
      pipeline(output, kept).then(() => file.end()),
      finished(file),
    ]).finally(stopTimer);
    signal.throwIfAborted();
    const ending = { exitCode: code, timedOut: timeout.signal.aborted, flaky: false, excused: false };
    const result = {
      command,
      isSetup: false,
      ...ending,
      durationMs: clock.now() - startedAt,
      output: plain(kept.text),
      log,
    };
    if (!hasFailed(result) || !kept.isCut) return result;
    // `git clean` may have taken the log already.
    return { ...result, failures: await failuresIn(createReadStream(join(repoRoot, log))).catch(orElse('')) };
  }
}

/** The command as one would type it. This also tells it from the others. */
export function labelOf({ run, dir, env }: ProjectCommand): string {
  const exports = Object.entries(env).map(([name, value]) => `export ${name}=${shellWord(value)} && `);
  return `${dir === null ? '' : `cd ${shellWord(dir)} && `}${exports.join('')}${run}`;
}

function inShell(script: string): ReturnType<Launcher> {
  return { argv: ['sh', '-c', script] };
}
