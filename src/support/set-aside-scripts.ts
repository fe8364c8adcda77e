// Shared by the agents, which set files aside, and by the git scripts, which must never find them missing.

/** Undoes `SET_ASIDE`, however far either of them got before a kill. It runs in the clone, with `$private` set. */
export const PUT_BACK = `
if [ -d "$private/set-aside" ]; then
  cp -RPpf "$private/set-aside/." . && mv "$private/set-aside" "$private/set-aside.part" && rm -rf "$private/set-aside.part"
fi`;

/** Takes the private folder, and paths in the clone to move there. A move could be a copy that stops halfway. */
export const SET_ASIDE = `
set -e
private=$1
shift
${PUT_BACK}
rm -rf "$private/set-aside.part"
for path do
  shift
  if [ -e "./$path" ] || [ -L "./$path" ]; then
    mkdir -p "$(dirname "$private/set-aside.part/$path")"
    cp -RPp "./$path" "$private/set-aside.part/$path"
    set -- "$@" "./$path"
  fi
done
[ $# -gt 0 ] || exit 0
mv "$private/set-aside.part" "$private/set-aside"
rm -rf "$@"
`;
