import { IGNORED_NAMES } from '../ignored-files.js';
import { PRELUDE } from './prelude.js';

const UNSEARCHED = ['.*', ...IGNORED_NAMES.dependencies];
const SEARCHED = [...IGNORED_NAMES.code, ...IGNORED_NAMES.data].map((extension) => `*.${extension}`);
const anyName = (globs: readonly string[]): string => `\\( ${globs.map((glob) => `-name '${glob}'`).join(' -o ')} \\)`;

const FUNCTIONS = String.raw`
without_conversions() { echo '* -text -ident -working-tree-encoding' >"$store/info/attributes"; }
# git looks no further into a folder that it has as a link to a repository, even when that repository is gone.
drop_dead_links() {
  own ls-files -z --stage | lines | sed -n 's/^160000 [0-9a-f]* 0.//p' | while IFS= read -r path; do
    if [ ! -e "./$path/.git" ] && [ -n "$(ls -A "./$path" 2>/dev/null)" ]; then
      own update-index --force-remove -- "$path"
    fi
  done
}
# Fills a new index with the clone's files. It starts from those that were laid, so no earlier take has a say.
index_files() {
  cp -p "$store/index" "$index" 2>/dev/null || true
  own read-tree --reset "$laid"
  drop_dead_links
  # What setup made is the agent's once the agent has changed it.
  if [ -f "$private/setup.index" ]; then
    own_on "$private/setup.index" update-index -q --refresh >/dev/null || true
    own_on "$private/setup.index" diff-files -z --name-only | lines | as_patterns >"$scratch/changed"
    if [ -s "$scratch/changed" ]; then
      grep -vFxf "$scratch/changed" "$private/made-by-setup" >"$store/info/exclude" || true
    fi
  fi
  # The agent's own index tells of git rm --cached and git add --force.
  : >"$scratch/staged"
  if [ -f .git/objects/info/alternates ] && [ -f .git/index ]; then
    staged --raw >"$scratch/staged" 2>/dev/null || : >"$scratch/staged"
  fi
  if [ -s "$scratch/staged" ]; then staged --name-only --diff-filter=D | own update-index --force-remove -z --stdin; fi
  own add --all --no-warn-embedded-repo 2>/dev/null || add_with_empty_repositories
  if [ -s "$scratch/staged" ]; then
    staged --name-only --diff-filter=A | lines | while IFS= read -r path; do
      if [ -f "./$path" ]; then printf '%s\000' "$path"; fi
    done | own update-index --add --replace -z --stdin
  fi
}
# git refuses a nested repository that has no commit. A link to nothing lets the gate tell of it as of any other.
add_with_empty_repositories() {
  own ls-files -z --others --exclude-standard | lines | sed -n 's|/$||p' | while IFS= read -r path; do
    own update-index --add --replace --cacheinfo "160000,${'1'.repeat(40)},$path"
  done
  own add --all --no-warn-embedded-repo
}
staged() { own_on "$clone/.git/index" diff-index --cached --ignore-submodules=none -z "$@" "$commit"; }
# Prints the ignored files that were written on this branch and could be someone's work: small, and named like source.
list_written() {
  print_file "$private/written"
  own ls-files -z --others --ignored --exclude-standard --directory | lines | while IFS= read -r path; do
    case /$path in
    ${UNSEARCHED.map((glob) => (glob === '.*' ? '*/.*/' : `*/${glob}/*`)).join(' | ')}) ;;
    */)
      if [ -e "./$path/CACHEDIR.TAG" ] || [ -e "./$path/pyvenv.cfg" ]; then continue; fi
      find "./${'$'}{path%/}" -type d ${anyName(UNSEARCHED)} -prune -o \
        -type f -newer "$private/started" -size -1024 ${anyName(SEARCHED)} -print 2>/dev/null | head -n 200
      ;;
    ${SEARCHED.join(' | ')})
      if [ "./$path" -nt "$private/started" ]; then find "./$path" -type f -size -1024 2>/dev/null || true; fi
      ;;
    esac
  done | head -n 2000 | sed 's|^\./||'
}
mend_store
laid=$(own rev-parse --verify refs/pilot/received)
read -r commit 2>/dev/null <"$private/commit" || commit=$laid
`;

/**
 * Prints a bundle of one tree, which holds:
 * - `files`             the clone's files, as git would commit them
 * - `raw`               the changed ones among them, byte for byte, if attributes could have converted any
 * - `ignored`           the files of `list_written`
 * - `rules`             what `git check-ignore -v` says of those, and of ignored files that are tracked
 * - `ignored-at-start`  the paths that were tracked and ignored when they were laid
 * - `staged`            what the agent has staged, as a raw diff
 * - `start`             the commit that was checked out, and the one that was laid for it
 */
export const TAKE = String.raw`${PRELUDE}${FUNCTIONS}
index=$scratch/index
index_files
list_written | while IFS= read -r path; do
  if [ -f "./$path" ] && [ -r "./$path" ]; then printf '%s\000' "$path"; fi
done >"$scratch/written" &
listing=$!
files=$(own write-tree)
own ls-files -z --cached --ignored --exclude-standard >"$scratch/tracked-ignored"
attributes=$(own ls-files -- .gitattributes '*/.gitattributes')
wait "$listing"
printf '040000 tree %s\tfiles\n' "$files" >"$scratch/entries"
# Takes a name, and paths on stdin.
add_tree() {
  own_on "$scratch/$1.index" update-index --add --replace -z --stdin
  printf '040000 tree %s\t%s\n' "$(own_on "$scratch/$1.index" write-tree)" "$1" >>"$scratch/entries"
}

if [ -s "$scratch/written" ]; then add_tree ignored <"$scratch/written" || true; fi
print_file "$scratch/tracked-ignored" >>"$scratch/written"
: >"$scratch/rules"
if [ -s "$scratch/written" ]; then
  own check-ignore --no-index -v -z --stdin <"$scratch/written" >"$scratch/rules" || true
fi
if [ -n "$attributes" ]; then
  without_conversions
  own diff-tree -r -z --name-only --diff-filter=M --ignore-submodules "$laid" "$files" | add_tree raw
fi

echo >"$private/was-taken"
echo "$commit $laid" >"$scratch/start"
: >>"$private/ignored-at-start"
set -- rules staged start ignored-at-start
for id in $(own hash-object -w --no-filters "$scratch/$1" "$scratch/$2" "$scratch/$3" "$private/$4"); do
  printf '100644 blob %s\t%s\n' "$id" "$1"
  shift
done >>"$scratch/entries"
taken=$(own mktree <"$scratch/entries")
printf '# v2 git bundle\n%s refs/pilot/taken\n\n' "$taken"
printf '%s\n^%s^{tree}\n' "$taken" "$laid" | own pack-objects --stdout --revs --quiet
`;

/** Notes the files as they are, an interrupted agent's included. A setup that was cut short has noted them already. */
export const BEFORE_SETUP = `${PRELUDE}${FUNCTIONS}
rm -f "$private/setup"
if [ -f "$private/before-setup.index" ]; then exit; fi
index=$scratch/index
without_conversions
index_files
list_written >"$scratch/written"
mv "$scratch/written" "$private/written"
mv "$index" "$private/before-setup.index"
`;

/**
 * Takes the setup's digest, which is empty if it failed. What setup made, such as an unignored node_modules, stays and
 * is nobody's work. Files that it changed are put back, since the gate runs on them as they are committed.
 */
export const AFTER_SETUP = String.raw`${PRELUDE}${FUNCTIONS}
index=$private/before-setup.index
echo >"$private/started"
without_conversions
own read-tree -u --reset "$(own write-tree)"
rm "$store/info/attributes"
drop_dead_links
own ls-files -z --others --exclude-standard --directory --no-empty-directory | lines >"$scratch/made"
as_patterns <"$scratch/made" >>"$private/made-by-setup"
if [ -f "$private/setup.index" ]; then own_on "$private/setup.index" add --update || true; fi
while IFS= read -r path; do
  if [ -f "./$path" ] && [ -r "./$path" ]; then printf '%s\000' "$path"; fi
done <"$scratch/made" >"$scratch/files"
if [ -s "$scratch/files" ]; then own_on "$private/setup.index" update-index --add --replace -z --stdin <"$scratch/files"; fi
share_excludes
outlast_start
rm "$index"
if [ -n "$1" ]; then echo "$1" >"$private/setup"; fi
`;
