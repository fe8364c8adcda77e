import type { Tool } from '../config/config.js';
import type { AgentAdapter } from './adapter.js';
import { claude } from './claude/adapter.js';
import { codex } from './codex/adapter.js';

export const adapters: Record<Tool, AgentAdapter> = { claude, codex };
