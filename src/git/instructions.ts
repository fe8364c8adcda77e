import { posix } from 'node:path';
import type { Hub } from './hub.js';
import { LINK_MODE } from './objects.js';

export interface Instructions {
  /** The files at the top of the repository. */
  files: { path: string; text: string }[];
  /** The paths of those further down. */
  nested: string[];
}

const NAMES = ['AGENTS.md', 'CLAUDE.md'];

/** The repository's guidance for agents as it stands in `commit`. A link to the other file is not read twice. */
export async function readInstructions(hub: Hub, commit: string): Promise<Instructions> {
  const entries = (await hub.list(commit)).filter(({ path }) => NAMES.includes(posix.basename(path)));
  const isTop = (path: string): boolean => NAMES.includes(path) || path === '.claude/CLAUDE.md';
  const texts = new Map<string, string>();
  for (const { path, id, mode } of entries.filter((entry) => isTop(entry.path))) {
    const blob = String(await hub.git.remembered(['cat-file', 'blob', id])).replace(/\n$/, '');
    const target = mode === LINK_MODE ? posix.join(posix.dirname(path), blob) : null;
    const text = target === null ? blob : await linkedText(hub, commit, target);
    if (text !== '' && !texts.has(text)) texts.set(text, path);
  }
  return {
    files: [...texts].map(([text, path]) => ({ path, text })),
    nested: entries.map(({ path }) => path).filter((path) => !isTop(path)),
  };
}

async function linkedText(hub: Hub, commit: string, target: string): Promise<string> {
  if (target.startsWith('..')) return '';
  return (await hub.read(commit, target))?.toString().replace(/\n$/, '') ?? '';
}
