import { isTool, type Tool } from '../config/tools.js';
import type { AgentAdapter, LineReader } from './adapter.js';
import { claude } from './claude/adapter.js';
import { codex } from './codex/adapter.js';

export const adapters: Record<Tool, AgentAdapter> = { claude, codex };

/** For a stored log. That of a tool which this pilot does not have gives no events. */
export function readerFor(tool: string): LineReader {
  return isTool(tool) ? adapters[tool].reader() : (): [] => [];
}
