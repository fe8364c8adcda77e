import { createReadStream } from 'node:fs';
import type { CommandRun } from '../core/format/records.js';
import { writeBundle } from '../git/bundles.js';
import type { Hub } from '../git/hub.js';
import { layoutOf } from '../git/layout.js';
import { RESET, resetArgs } from '../git/scripts/check-out.js';
import { shellWord } from '../support/text.js';
import { baseRefs, type RunBase } from './clone.js';
import type { Launcher } from './commands.js';

/** Takes a script that runs the commands, then `RESET` and its arguments, and a bundle on stdin. */
const IN_FRESH_CLONE = `
set -e
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
commands=$1 reset=$2
shift 2
mkdir "$scratch/clone"
cd "$scratch/clone"
sh -c "$reset" sh "$PWD" "$(dirname "$PWD")/private" "$@"
sh -ec "$commands"
`;

/** Nothing lasts between a gate runner's calls, so each brings its own clone and setup. */
export function runInFreshClone(
  commit: string,
  setup: readonly string[],
  { hub, base }: { hub: Hub; base: RunBase },
  test: (launch: Launcher) => Promise<CommandRun[]>,
): Promise<CommandRun[]> {
  return hub.withScratchFile(async (bundle) => {
    const layout = await layoutOf(hub, commit);
    await writeBundle(hub, bundle, layout, null);
    const args = await resetArgs(hub, layout, { branch: 'gate', checkoutKey: commit, refs: baseRefs(base) });
    const inTurn = (commands: string[]): string => commands.map((command) => `sh -c ${shellWord(command)}`).join('\n');
    return test((script) => ({
      argv: ['sh', '-c', IN_FRESH_CLONE, 'sh', inTurn([...setup, script]), RESET, ...args],
      stdin: createReadStream(bundle),
    }));
  });
}
