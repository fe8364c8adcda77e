import { stringify } from 'smol-toml';

/** A scalar or a list of them, as it is written after a key's `=`. */
export function tomlValue(value: unknown): string {
  return stringify({ value }).replace('value = ', '').trim();
}
