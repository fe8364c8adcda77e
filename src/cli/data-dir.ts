import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

export function dataDir(): string {
  return userDir('XDG_DATA_HOME', '.local/share');
}

export function cacheDir(): string {
  return userDir('XDG_CACHE_HOME', '.cache');
}

function userDir(variable: string, fallback: string): string {
  const chosen = process.env[variable] ?? '';
  return join(isAbsolute(chosen) ? chosen : join(homedir(), fallback), 'koryluspilot');
}
