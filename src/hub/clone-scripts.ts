/**
 * What pilot runs inside a sandbox to move files in and out. Each script takes the clone and pilot's private folder
 * as its first two arguments. pilot works on a git directory and an index of its own there, so the clone's `.git`
 * is the agent's to wreck.
 */

const PRELUDE = `
set -eu
clone=$1 private=$2
shift 2
store=$private/store.git
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
cd "$clone"
own() {
  git --git-dir="$store" --work-tree="$clone" -c core.hooksPath=/dev/null -c core.attributesFile=/dev/null \\
    -c core.excludesFile="$private/made-by-setup" -c gc.auto=0 -c user.name=pilot -c user.email=pilot@localhost "$@"
}
mend_store() {
  if [ -L .git ] || [ -f .git ]; then rm -f .git; fi
  mkdir -p "$private"
  rm -rf "$store/config" "$store/info" "$store"/*.lock "$store"/refs/pilot/*.lock
  git init --quiet --bare --template= "$store"
}
receive() {
  cat >"$private/incoming"
  if [ -s "$private/incoming" ]; then own bundle unbundle "$private/incoming" >/dev/null; fi
  rm "$private/incoming"
  own update-ref refs/pilot/received "$1"
}
`;

/** Prints the clone's ticket, its setup's digest, the commit that it received last, and the argument if it has that. */
export const INSPECT = `${PRELUDE}
for file in ticket setup; do echo "$(cat "$private/$file" 2>/dev/null)"; done
for commit in refs/pilot/received "$1"; do echo "$(own rev-parse --quiet --verify "$commit^{commit}" 2>/dev/null)"; done
`;

/** Takes a commit and refs for it. A name that clashes with the clone's own branch is left out. */
export const NAME_BASE = `
name_base() {
  for ref; do
    if [ "$ref" != "$1" ]; then git --git-dir=.git update-ref "$ref" "$1" '' 2>/dev/null || true; fi
  done
}
`;

/**
 * Takes a commit, a branch, a ticket and the words for `name_base`, and a bundle on stdin. Ignored files stay, since
 * setup made them.
 */
export const RESET = `${PRELUDE}${NAME_BASE}
mend_store
rm -f "$private/ticket"
receive "$1"
own read-tree -u --reset "$1"
own clean -ffdq
for entry in .git/* .git/.[!.]*; do
  if [ "$entry" != .git/pilot ]; then rm -rf "$entry"; fi
done
git init --quiet --template=
mkdir .git/info
echo "$store/objects" >.git/objects/info/alternates
echo "ref: refs/heads/$2" >.git/HEAD
printf '[user]\\nname = agent\\nemail = agent@localhost\\n' >>.git/config
git --git-dir=.git update-ref HEAD "$1"
name_base $4
cp -p "$store/index" .git/index
if [ -f "$private/made-by-setup" ]; then cp "$private/made-by-setup" .git/info/exclude; fi
echo "$3" >"$private/ticket"
`;

/** Takes a commit, and its whole history on stdin. The files stay as they are. */
export const REBUILD_STORE = `${PRELUDE}
rm -rf "$store"
mend_store
receive "$1"
own read-tree "$1"
`;

/** Prints a bundle of the clone's files. */
export const TAKE = `${PRELUDE}
mend_store
parent=$(own rev-parse --verify refs/pilot/received)
own add --all
own update-ref refs/pilot/taken "$(own commit-tree -p "$parent" -m taken "$(own write-tree)")"
own bundle create --quiet - refs/pilot/taken "^$parent"
`;

/** Puts an interrupted agent's files in the index, so that they are not mistaken for setup's. */
export const BEFORE_SETUP = `${PRELUDE}
rm -f "$private/setup"
own add --all
`;

/** Takes the setup's digest. Folders that setup made, such as an unignored node_modules, are nobody's work. */
export const AFTER_SETUP = `${PRELUDE}
made=$(own -c core.quotePath=false ls-files --others --exclude-standard --directory --no-empty-directory)
echo "$made" | while IFS= read -r path; do
  case $path in */) echo "/$path" ;; esac
done >>"$private/made-by-setup"
if [ -d .git/info ]; then cp "$private/made-by-setup" .git/info/exclude; fi
echo "$1" >"$private/setup"
`;

/** Takes a file name, and its content on stdin. */
export const PUT_PRIVATE_FILE = `${PRELUDE}
rm -f "$private/$1"
cat >"$private/$1"
`;
