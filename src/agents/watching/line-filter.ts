/** Enough for a time stamp and a level. */
const HEAD_LENGTH = 48;
const NEWLINE = 0x0a;

interface LineFilter {
  /** The bytes that stay. The start of a line is held back until it can be judged. */
  push(chunk: Buffer): Buffer;
  flush(): Buffer;
}

/** Drops the lines that begin with `unwanted`, in bounded memory however long a line is. */
export function lineFilter(unwanted: RegExp | undefined): LineFilter {
  let head = Buffer.alloc(0);
  let isKept: boolean | null = null;
  const take = (piece: Buffer, endsLine: boolean): Buffer[] => {
    const bytes = head.length === 0 ? piece : Buffer.concat([head, piece]);
    const isTooShort = isKept === null && !endsLine && bytes.length < HEAD_LENGTH;
    head = Buffer.from(isTooShort ? bytes : []);
    if (isTooShort) return [];
    const keeps = isKept ?? !unwanted?.test(bytes.toString('latin1', 0, HEAD_LENGTH));
    isKept = endsLine ? null : keeps;
    return keeps ? [bytes] : [];
  };
  return {
    push(chunk): Buffer {
      const kept: Buffer[] = [];
      for (let start = 0; start < chunk.length; ) {
        const next = chunk.indexOf(NEWLINE, start) + 1;
        kept.push(...take(chunk.subarray(start, next || chunk.length), next > 0));
        start = next || chunk.length;
      }
      return Buffer.concat(kept);
    },
    flush: (): Buffer => Buffer.concat(take(Buffer.alloc(0), true)),
  };
}
