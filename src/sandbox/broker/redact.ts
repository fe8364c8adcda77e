import { Transform } from 'node:stream';

export const REDACTED = '[redacted]';

/** Replaces secrets in a stream. It holds back only what could be a secret's start, so events stay prompt. */
export function redacting(...texts: readonly string[]): Transform {
  // latin1 keeps every byte as it is, even half of a character.
  const secrets = texts.map((text) => Buffer.from(text).toString('latin1'));
  let held = '';
  return new Transform({
    transform(chunk: Buffer, _encoding, done): void {
      const text = secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), held + chunk.toString('latin1'));
      const safeLength = text.length - Math.max(0, ...secrets.map((secret) => overlap(text, secret)));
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
