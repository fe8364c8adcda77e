/** By path, which holds no line break. */
export type Files = Record<string, string | { bytes: Buffer; isExecutable: boolean }>;

/**
 * Defines `unpack FOLDER`, which writes the files on stdin there. They travel so because Linux allows one argument only
 * 128 kB. Stdin is stored first, since a read from a pipe may come short.
 */
export const UNPACK = `
unpack() {
  cat > "$1/.packed" || return
  while read -r size mode path; do
    case $path in */*) mkdir -p "$1/\${path%/*}" ;; esac
    { [ "$size" = 0 ] || dd bs="$size" count=1 2>/dev/null; } > "$1/$path" || return
    [ "$mode" = - ] || chmod +x "$1/$path"
  done < "$1/.packed"
  rm "$1/.packed"
}`;

const PROMPT_FILE = 'prompt.txt';

export function pack(files: Files): Buffer {
  return Buffer.concat(
    Object.entries(files).flatMap(([path, file]) => {
      const { bytes, isExecutable } =
        typeof file === 'string' ? { bytes: Buffer.from(file), isExecutable: false } : file;
      return [Buffer.from(`${bytes.length} ${isExecutable ? 'x' : '-'} ${path}\n`), bytes];
    }),
  );
}

/**
 * Runs `argv` with files that last for this one call, as all do behind a runner. An argument that is a file's name
 * becomes its path. `setup` is a fixed `sh` script, for which the files are in `$dir`. It may set `$link` to one more
 * file to remove.
 */
export function withTemporaryFiles(
  { argv, prompt, files }: { argv: string[]; prompt: string; files: Record<string, string> },
  setup = '',
): { argv: string[]; stdin: Buffer } {
  const stdin = pack({ ...files, [PROMPT_FILE]: prompt });
  const script = `${UNPACK}
dir=$(mktemp -d) || exit
link=
trap 'rm -rf "$dir" \${link:+"$link"}' EXIT
trap 'exit 143' TERM
unpack "$dir" || exit
${setup}
for word do
  shift
  [ ! -f "$dir/$word" ] || word=$dir/$word
  set -- "$@" "$word"
done
"$@" < "$dir/${PROMPT_FILE}"`;
  return { argv: ['sh', '-c', script, 'sh', ...argv], stdin };
}
