export interface StderrTail {
  add(chunk: Buffer): void;
  text(): string;
}

const KEPT_BYTES = 2000;

/** Keeps the end of a program's stderr, however much it writes, for the message when it fails. */
export function stderrTail(): StderrTail {
  let tail = Buffer.alloc(0);
  return {
    add: (chunk): void => {
      tail = Buffer.concat([tail, chunk]).subarray(-KEPT_BYTES);
    },
    text: () => tail.toString().trim(),
  };
}
