import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { finished } from 'node:stream/promises';
import type { Command, Sandbox } from '../sandbox/sandbox.js';
import type { CommandRun } from '../state/records.js';
import type { Clock } from '../support/clock.js';
import { Tail } from '../support/tail.js';
import { plain } from '../support/text.js';

export interface CommandScene {
  repoRoot: string;
  /** Relative to the repository. */
  logDir: string;
  timeLimit: number;
  clock: Clock;
  signal: AbortSignal;
  onStart(command: string): void;
}

const OUTPUT_KEPT = 8000;

/** Runs the project's own commands, each with a numbered log and a time limit. */
export class CommandRunner {
  readonly #scene: CommandScene;
  #count = 0;

  constructor(scene: CommandScene) {
    this.#scene = scene;
  }

  /** `how` replaces the plain `sh -c command`. */
  async run(sandbox: Sandbox, command: string, isSetup: boolean, how?: Partial<Command>): Promise<CommandRun> {
    const { repoRoot, logDir, timeLimit, clock, signal, onStart } = this.#scene;
    const log = `${logDir}/command-${++this.#count}.log`;
    await mkdir(dirname(join(repoRoot, log)), { recursive: true });
    const file = createWriteStream(join(repoRoot, log));
    const output = new Tail(OUTPUT_KEPT, file);
    const timeout = AbortSignal.timeout(timeLimit);
    const startedAt = clock.now();
    onStart(command);
    const [{ code }] = await Promise.all([
      sandbox
        .run({
          argv: ['sh', '-c', command],
          ...how,
          env: { CI: 'true', ...how?.env },
          stdout: output,
          stderr: output,
          signal: AbortSignal.any([signal, timeout]),
        })
        .finally(() => output.end()),
      finished(output).then(() => file.end()),
      finished(file),
    ]);
    signal.throwIfAborted();
    const durationMs = clock.now() - startedAt;
    return { command, isSetup, exitCode: code, timedOut: timeout.aborted, durationMs, output: plain(output.text), log };
  }
}

export function hasFailed({ exitCode, timedOut }: CommandRun): boolean {
  return exitCode !== 0 || timedOut;
}

export function describeEnding({ exitCode, timedOut }: CommandRun): string {
  if (timedOut) return 'was ended at the time limit (limits.gate)';
  return exitCode === 0 ? 'passed' : `failed with exit code ${exitCode}`;
}
