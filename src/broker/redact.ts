import { Transform } from 'node:stream';

export const REDACTED = '[redacted]';

/** Replaces an ASCII secret in a stream. It holds back only what could be the secret's start, so events stay prompt. */
export function redacting(secret: string): Transform {
  let held = '';
  return new Transform({
    transform(chunk: Buffer, _encoding, done): void {
      // latin1 keeps every byte as it is, even half of a character.
      const text = (held + chunk.toString('latin1')).replaceAll(secret, REDACTED);
      const safeLength = text.length - overlap(text, secret);
      held = text.slice(safeLength);
      done(null, Buffer.from(text.slice(0, safeLength), 'latin1'));
    },
    flush(done): void {
      done(null, Buffer.from(held, 'latin1'));
    },
  });
}

function overlap(text: string, secret: string): number {
  let length = secret.length - 1;
  while (length > 0 && !text.endsWith(secret.slice(0, length))) length--;
  return length;
}
