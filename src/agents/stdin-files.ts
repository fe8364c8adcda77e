import type { Launch } from './adapter.js';

/** Files for a script that calls `unpack`. They travel on stdin, since Linux allows one argument only 128 kB. */
interface PackedFiles {
  /** Each file's name and length. */
  listing: string;
  stdin: Buffer;
}

/** Defines `unpack FOLDER LISTING`. Stdin is stored first, since `head` may read past its count in a pipe. */
export const UNPACK = `
unpack() {
  cat > "$1/.packed" || return
  start=1
  for entry in $2; do
    tail -c "+$start" "$1/.packed" | head -c "\${entry#*:}" > "$1/\${entry%:*}" || return
    start=$((start + \${entry#*:}))
  done
  rm "$1/.packed"
}`;

const PROMPT_FILE = 'prompt.txt';

export function pack(files: Record<string, string>): PackedFiles {
  const entries = Object.entries(files).map(([name, text]) => ({ name, bytes: Buffer.from(text) }));
  return {
    listing: entries.map(({ name, bytes }) => `${name}:${bytes.length}`).join(' '),
    stdin: Buffer.concat(entries.map(({ bytes }) => bytes)),
  };
}

/**
 * Runs `argv` with files that last for this one call, as all do behind a runner. An argument that is a file's name
 * becomes its path. `setup` is a fixed `sh` script, for which the files are in `$dir`. It may set `$link` to one more
 * file to remove.
 */
export function withTemporaryFiles(
  { argv, prompt, files }: { argv: string[]; prompt: string; files: Record<string, string> },
  setup = '',
): Pick<Launch, 'argv' | 'stdin'> {
  const { listing, stdin } = pack({ ...files, [PROMPT_FILE]: prompt });
  const script = `${UNPACK}
dir=$(mktemp -d) || exit
link=
trap 'rm -rf "$dir" \${link:+"$link"}' EXIT
trap 'exit 143' TERM
listing=$1
shift
unpack "$dir" "$listing" || exit
${setup}
for word do
  shift
  case " $listing" in *" $word:"*) word=$dir/$word ;; esac
  set -- "$@" "$word"
done
"$@" < "$dir/${PROMPT_FILE}"`;
  return { argv: ['sh', '-c', script, 'sh', listing, ...argv], stdin };
}
