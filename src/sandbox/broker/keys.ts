/** What proves to a server who is calling. It never leaves pilot's process but for that server. */
export interface Key {
  /** Whatever of it an answer must not repeat. */
  secrets: readonly string[];
  /** The body is given only to a key from a `KeySource`, which may have to sign it. */
  headersFor(url: URL, body?: Buffer): Record<string, string>;
}

/** For a key that expires. */
export interface KeySource {
  current(): Promise<Key>;
  /** A server has turned this one down, so `current` gets another. */
  discard(key: Key): void;
}

/** A server that asks for nothing. */
export const NO_KEY: Key = { secrets: [], headersFor: () => ({}) };

export function keyIn(header: string, secret: string): Key {
  return {
    secrets: [secret],
    headersFor: () => ({ [header]: header === 'authorization' ? `Bearer ${secret}` : secret }),
  };
}
