import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { Readable } from 'node:stream';
import { pack } from 'tar-fs';
import { SCRATCH_VARIABLE } from '../../sandbox/relay/protocol.js';
import type { Sandbox } from '../../sandbox/sandbox.js';
import { orElse } from '../../support/debug.js';
import { shippedPath } from '../../support/shipped.js';
import { Tail } from '../../support/tail.js';
import { plain } from '../../support/text.js';
import type { Launcher } from '../commands.js';
import { FORMATS, readDocTests, readTap } from './formats.js';
import type { Ledger } from './ledger.js';

const MAX_RESULTS_BYTES = 64 * 2 ** 20;

/** Takes the hooks as a tar on stdin, and prints their folder. It is outside the clone, where no command lists it. */
const INSTALL = `
set -e
folder=$${SCRATCH_VARIABLE}
mkdir -m 700 "$folder"
tar -xf - -C "$folder"
chmod +x "$folder/run-binary"
mkdir "$folder/results"
echo >"$folder/began"
printf %s "$folder"
`;

/**
 * Prints the real path of the clone, then the name and content of each results file that is new, with NULs between. It
 * takes the hooks' folder and the private one, whose ticket is as new as the checkout, which may have come after the hooks.
 */
const COLLECT = String.raw`
pwd -P
find "$1/results" . \( -name node_modules -o -name .git \) -prune -o -type f -newer "$1/began" -newer "$2/ticket" \
  \( -path "$1/*" -o -name '*.xml' -o -name '*.tap' \) \
  -exec sh -c 'for file; do printf "\0%s\0" "$file"; tr -d "\0" <"$file"; done' sh {} +
rm -f "$1"/results/*
echo >"$1/began"
`;

const installed = new WeakMap<Sandbox, Promise<Recorder | null>>();

/** Has test runners in one sandbox write down what they run, through the variables that they read and no change to a command. */
export class Recorder {
  readonly #sandbox: Sandbox;
  readonly #folder: string;

  private constructor(sandbox: Sandbox, folder: string) {
    this.#sandbox = sandbox;
    this.#folder = folder;
  }

  /** The sandbox's own, which is installed at the first call. Null in a sandbox that cannot take the hooks. */
  static in(sandbox: Sandbox): Promise<Recorder | null> {
    const recorder = installed.get(sandbox) ?? Recorder.#install(sandbox);
    installed.set(sandbox, recorder);
    return recorder;
  }

  static async #install(sandbox: Sandbox): Promise<Recorder | null> {
    const stdout = new Tail(4096);
    const stdin = Readable.from(pack(shippedPath('config/ledger')));
    const { code } = await sandbox.run({ argv: ['sh', '-c', INSTALL], stdin, stdout });
    return code === 0 ? new Recorder(sandbox, stdout.text) : null;
  }

  readonly launch: Launcher = (script) => ({
    argv: ['sh', '-c', `. "$PILOT_LEDGER/environment.sh"; ${keepingHooks(script)}`],
    env: { PILOT_LEDGER: this.#folder },
  });

  /** What has run since the last call. */
  async collect(): Promise<Ledger> {
    const stdout = new Tail(MAX_RESULTS_BYTES);
    await this.#sandbox.run({ argv: ['sh', '-c', COLLECT, 'sh', this.#folder, this.#sandbox.paths.private], stdout });
    const [clone = '', ...pieces] = stdout.text.split('\0');
    const read = (isHooks: boolean): Ledger =>
      pieces.flatMap((name, index) =>
        index % 2 === 0 && name.startsWith(this.#folder) === isHooks
          ? (FORMATS[posix.extname(name).slice(1)]?.(pieces[index + 1] ?? '') ?? [])
          : [],
      );
    // Each sandbox may have its clone in another place.
    const local = (text: string): string => text.replaceAll(`${clone.trim()}/`, '').replaceAll(clone.trim(), '.');
    return [...read(true), ...read(false)].map(({ suite, name, passed }) => ({
      suite: local(suite),
      name: local(name),
      passed,
    }));
  }
}

/** `PYTHONPATH=src pytest` would drop the hooks. After a quote such words may be text, so those stay as they are. */
function keepingHooks(script: string): string {
  return script.replace(/^[^'"\\`]*/, (start) =>
    start
      .replace(/(?<=^|\s)(NODE_OPTIONS|GOFLAGS)=/g, '$1="$$$1 "')
      .replace(/(?<=^|\s)PYTHONPATH=(?=\S|$)/g, 'PYTHONPATH="$PILOT_LEDGER":'),
  );
}

/** What was recorded, with what only the command's output tells. TAP there stands in for a runner that no hook knows. */
export async function withTestsInLog(recorded: Ledger, file: string): Promise<Ledger> {
  const text = plain(await readFile(file, 'utf8').catch(orElse('')));
  return [...(recorded.length > 0 ? recorded : readTap(text)), ...readDocTests(text)];
}
