import { isTool, type Tool } from '../config/tools.js';
import { anyAgent } from './acp/any-agent.js';
import { copilot } from './acp/copilot.js';
import { gemini } from './acp/gemini.js';
import { opencode } from './acp/opencode.js';
import type { AgentAdapter, LineReader } from './adapter.js';
import { claude } from './claude/adapter.js';
import { codex } from './codex/adapter.js';

export const adapters: Record<Tool, AgentAdapter> = { claude, codex, opencode, gemini, copilot, acp: anyAgent };

/** For a stored log. That of a tool which this pilot does not have gives no events. */
export function readerFor(tool: string): LineReader {
  return isTool(tool) ? adapters[tool].reader() : (): [] => [];
}
