import type { Hub } from '../hub.js';
import type { Layout } from '../linked/layout.js';
import { PRELUDE } from './prelude.js';

/** The arguments that both scripts start with. */
export async function receiveArgs(hub: Hub, { commit, expanded }: Layout): Promise<string[]> {
  return [commit, expanded, ...(await Promise.all([hub.shallowCommits(), hub.excludes()]))];
}

/** `refs` are names for the base: its commit, and then each ref. */
export async function resetArgs(
  hub: Hub,
  layout: Layout,
  { branch, checkoutKey, refs }: { branch: string; checkoutKey: string; refs: readonly string[] },
): Promise<string[]> {
  const { edited, hasLfs, submodules } = layout;
  const own = [edited, branch, checkoutKey, refs.join(' '), String(hasLfs)];
  return [...(await receiveArgs(hub, layout)), ...own, ...submodules.flatMap(({ path, held }) => [path, held])];
}

const RECEIVE = String.raw`
commit=$1 expanded=$2
rm -f "$store/shallow"
if [ -n "$3" ]; then printf %s "$3" >"$store/shallow"; fi
printf '%s\n' "$4" >"$private/excludes"
shift 4
cat >"$scratch/incoming"
if [ -s "$scratch/incoming" ]; then own bundle unbundle "$scratch/incoming" >/dev/null; fi
rm "$scratch/incoming"
# Each checkout brings a pack, and every git call opens them all. This merges the small ones, and drops no object.
are_many() { [ $# -gt 16 ]; }
if are_many "$store"/objects/pack/*.pack; then own repack -d -n -q --geometric=2 2>/dev/null || true; fi
own update-ref refs/pilot/received "$expanded"
echo "$commit" >"$private/commit"
`;

/**
 * Stands in for git-lfs, so that the agent's git sees no change in an LFS file. Given two trees and a path, it turns
 * the first tree's version of that file into the second's, and passes anything else through.
 */
const SWAP_FILTER = `
id=$(git hash-object -w --stdin)
if [ "$id" = "$(git rev-parse --quiet --verify "$1$3")" ]; then id=$2$3; fi
exec git cat-file blob "$id"
`;

/** Makes the repositories that the agent and the project's commands see. They borrow the store's objects. */
const REPOSITORIES = String.raw`
new_repository() {
  git init --quiet --template=
  mkdir .git/info
  echo "$store/objects" >.git/objects/info/alternates
  printf '[user]\nname = agent\nemail = agent@localhost\n' >>.git/config
}
# Takes the repository's commit, and its folder.
use_lfs() {
  if git-lfs version >/dev/null 2>&1; then
    git config filter.lfs.process 'git-lfs filter-process'
    # Reading the files fills its storage.
    git update-index -q --refresh >/dev/null || true
  else
    printf %s '${SWAP_FILTER}' >.git/swap-filter
    laid=$(git rev-parse "$expanded:$2"):
    git config filter.lfs.clean "sh .git/swap-filter $laid $1: %f"
    git config filter.lfs.smudge "sh .git/swap-filter $1: $laid %f"
  fi
}
# A name that clashes with the clone's own branch is left out.
name_base() {
  for ref; do
    if [ "$ref" != "$1" ]; then git update-ref "$ref" "$1" '' 2>/dev/null || true; fi
  done
}
# Takes a submodule's path, and the tree that holds its commit.
new_submodule() (
  mkdir -p "./$1"
  cd "./$1"
  rm -rf .git
  new_repository
  git cat-file blob "$2:commit" | git hash-object -t commit -w --literally --stdin >.git/shallow
  read -r head <.git/shallow
  echo "$head" >.git/HEAD
  git read-tree HEAD
  if [ -f .gitmodules ]; then git submodule --quiet init 2>/dev/null || true; fi
  if [ "$has_lfs" = true ] && [ -n "$(git ls-files)" ]; then use_lfs "$head" "$1"; fi
)
`;

/** Takes `resetArgs`, and a bundle on stdin. Ignored files stay, since setup made them. */
export const RESET = `${PRELUDE}${REPOSITORIES}
mend_store
rm -f "$private/ticket" "$private/before-setup.index"
${RECEIVE}
edited=$1 branch=$2 ticket=$3 base=$4 has_lfs=$5
shift 5
if [ -f "$private/submodules" ]; then
  while IFS= read -r path; do rm -rf "./$path/.git"; done <"$private/submodules"
  rm "$private/submodules"
fi
if [ -f "$private/setup.index" ]; then own_on "$private/setup.index" checkout-index --all --force || true; fi
if [ "$(cat "$private/branch" 2>/dev/null)" != "$branch" ]; then
  rm -f "$private/written"
  echo >"$private/started"
  echo "$branch" >"$private/branch"
elif [ -f "$private/was-taken" ]; then
  # A file that the agent has stopped tracking stays on its disk, as after git rm --cached. It must not on the gate's.
  own ls-files -z --cached --ignored --exclude-standard | own update-index --force-remove -z --stdin
fi
rm -f "$private/was-taken"
own read-tree -u --reset "$expanded"
own clean -ffdq
own ls-files -z --cached --ignored --exclude-standard >"$private/ignored-at-start"
if [ "$edited" != "$expanded" ]; then
  cp -p "$index" "$scratch/index"
  own_on "$scratch/index" read-tree -u --reset "$edited"
fi

for entry in .git/* .git/.[!.]*; do
  if [ "$entry" != .git/pilot ]; then rm -rf "$entry"; fi
done
# git will not look for a repository in a folder that another user owns.
export GIT_DIR=.git
new_repository
if [ -f "$store/shallow" ]; then cp "$store/shallow" .git/shallow; fi
echo "ref: refs/heads/$branch" >.git/HEAD
git update-ref HEAD "$commit"
name_base $base
cp -p "$index" .git/index
share_excludes
if [ "$expanded" != "$commit" ]; then git read-tree --reset "$commit"; fi
if [ $# -gt 0 ]; then git submodule --quiet init 2>/dev/null || true; fi
while [ $# -gt 0 ]; do
  printf '%s\\n' "$1" >>"$private/submodules"
  new_submodule "$1" "$2"
  shift 2
done
if [ "$has_lfs" = true ]; then use_lfs "$commit" ''; fi

outlast_start
echo "$ticket" >"$private/ticket"
`;

/** Takes `receiveArgs`, and the commit's whole history on stdin. The files stay as they are. */
export const REBUILD_STORE = `${PRELUDE}
rm -rf "$store" "$private/setup.index"
mend_store
${RECEIVE}
own read-tree "$expanded"
`;

/**
 * Does `RESET`'s work where nothing has run since `RESET`, and neither commit has submodules or LFS files. It takes the
 * new commit, and on stdin a pack of what the store lacks.
 */
export const ADVANCE = `${PRELUDE}
own index-pack --stdin --fix-thin >/dev/null
GIT_DIR=.git git update-ref HEAD "$1" &
moving=$!
own read-tree -u --reset "$1"
own clean -ffdq
cp -p "$index" .git/index
wait "$moving"
echo "$1" >"$private/commit"
echo >"$private/ticket"
`;
