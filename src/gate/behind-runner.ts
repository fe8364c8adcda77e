import { createReadStream } from 'node:fs';
import { writeBundle } from '../hub/bundles.js';
import { baseRefs, type RunBase } from '../hub/clone.js';
import { NAME_BASE } from '../hub/clone-scripts.js';
import type { Hub } from '../hub/hub.js';
import type { CommandRun } from '../state/records.js';
import type { Launcher } from './commands.js';

/** Takes a commit, the words for `name_base` and commands, and a bundle on stdin. */
const IN_FRESH_CLONE = `${NAME_BASE}
set -e
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cat >"$scratch/bundle"
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
git init --quiet --template= "$scratch/clone"
cd "$scratch/clone"
git bundle unbundle ../bundle >/dev/null
git -c core.hooksPath=/dev/null checkout --quiet --detach "$1"
name_base $2
shift 2
for command; do sh -c "$command"; done
`;

/** Nothing lasts between a gate runner's calls, so each brings its own clone and setup. */
export function behindRunner(
  commit: string,
  setup: readonly string[],
  { hub, base }: { hub: Hub; base: RunBase },
  test: (launch: Launcher) => Promise<CommandRun[]>,
): Promise<CommandRun[]> {
  return hub.withScratchFile(async (bundle) => {
    await writeBundle(hub, bundle, commit, null);
    return test((script) => ({
      argv: ['sh', '-c', IN_FRESH_CLONE, 'sh', commit, baseRefs(base).join(' '), ...setup, script],
      stdin: createReadStream(bundle),
    }));
  });
}
