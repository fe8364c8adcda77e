import { PUT_BACK } from '../../support/set-aside-scripts.js';

/**
 * The start of each script that pilot runs inside a sandbox to move files in and out. A script takes the clone and
 * pilot's private folder as its first two arguments. pilot works on a git directory and an index of its own there, so
 * the clone's `.git` is the agent's to wreck.
 *
 * In the private folder:
 * - `store.git`      pilot's git directory. Its index and `refs/pilot/received` are the files as they were laid.
 * - `commit`         the commit that those stand for
 * - `ticket`         the checkout key, which names the piece of work; and `branch` its branch
 * - `started`        older than all that the agent has written on this branch
 * - `written`        ignored files that the agent wrote before `started` was last moved, by a setup
 * - `was-taken`      is there once the files have been taken
 * - `submodules`     the paths of those that were laid
 * - `excludes`       the person's own ignore patterns
 * - `set-aside`      files of the clone that an agent CLI must not load, while it starts
 * - `setup`          the digest of the setup that last succeeded
 * - `made-by-setup`  ignore patterns for what setup made, and `setup.index` the single files among that
 */
export const PRELUDE = String.raw`
set -eu
clone=$1 private=$2
shift 2
store=$private/store.git
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
cd "$clone"
${PUT_BACK}
index=$store/index
own() {
  GIT_INDEX_FILE=$index git --git-dir="$store" --work-tree="$clone" -c core.hooksPath=/dev/null \
    -c core.attributesFile=/dev/null -c core.excludesFile="$private/excludes" -c core.safecrlf=false -c gc.auto=0 "$@"
}
own_on() (
  index=$1
  shift
  own "$@"
)
# Most of pilot's lists are empty, and a process costs more than all that is done with them.
print_file() { if [ -s "$1" ]; then cat "$1" 2>/dev/null || true; fi; }
mend_store() {
  if [ -L .git ] || [ -f .git ]; then rm -f .git; fi
  [ -d "$private" ] || mkdir -p "$private"
  rm -rf "$store/config" "$store/info" "$store"/*.lock "$store"/refs/pilot/*.lock "$private"/*.index.lock "$store/scratch"
  git init --quiet --bare --template= "$store"
  mkdir "$store/info" "$store/scratch"
  scratch=$store/scratch
  : >>"$private/made-by-setup"
  print_file "$private/made-by-setup" >"$store/info/exclude"
}
# BusyBox and some file systems compare times in whole seconds.
outlast_start() {
  for pause in 0.01 0.25 0.25 0.25 0.25; do
    echo >"$scratch/now"
    if [ "$scratch/now" -nt "$private/started" ]; then break; fi
    sleep "$pause" || break
  done
}
lines() { tr '\000' '\n'; }
as_patterns() { sed 's/[][\\*? ]/\\&/g; s|^|/|'; }
share_excludes() {
  if [ -d .git/info ]; then cat "$private/excludes" "$private/made-by-setup" >.git/info/exclude 2>/dev/null || true; fi
}
`;

/** Prints the clone's checkout key, its setup's digest, the commit that it received last, and the argument if it has that. */
export const INSPECT = `${PRELUDE}
for file in ticket setup; do echo "$(cat "$private/$file" 2>/dev/null)"; done
for commit in refs/pilot/received "$1"; do echo "$(own rev-parse --quiet --verify "$commit^{commit}" 2>/dev/null)"; done
`;

/** Takes a file name, and its content on stdin. It leaves the clone alone, so it may run beside any other script. */
export const PUT_PRIVATE_FILE = `
set -eu
[ -d "$2" ] || mkdir -p "$2"
rm -f "$2/$3"
exec cat >"$2/$3"
`;
