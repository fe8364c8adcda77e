import { z } from 'zod';
import type { QuotaReading } from '../../core/format/attempts.js';
import { systemPromptIn } from '../system-prompt.js';
import type { ScriptTurn } from './script.js';

/** A message's content, which OpenAI's APIs take as a text or in parts. */
export const textSchema = z
  .union([z.string(), z.array(z.object({ text: z.string().default('') }))])
  .catch('')
  .transform((parts) => (typeof parts === 'string' ? parts : parts.map(({ text }) => text).join('\n')));

/** One server-sent event. */
export interface Frame {
  type: string;
  [field: string]: unknown;
}

export interface WireError {
  status: number;
  /** Milliseconds. */
  retryAfter?: number;
  error: { type: string; message: string; [detail: string]: unknown };
}

/** One vendor's wire protocol. */
export interface Wire {
  path: RegExp;
  /** Throws when the body is not of this protocol. */
  read(body: unknown): ModelCall;
  encode(frames: readonly Frame[]): string;
  /** What ends a stream that is whole. */
  terminator?: string;
  quotaHeaders(quota: readonly QuotaWindow[]): Record<string, string>;
  usageLimit(quota: readonly QuotaWindow[]): WireError;
  overloaded: WireError;
  noBalance: WireError;
}

/** Something that the model has the agent do. */
export type Action =
  | { shell: string }
  | { read: string }
  | { skill: string }
  | { subagent: string; prompt: string }
  | { mcp: string; tool: string; input: object };

/** One request, and the replies that it can get. */
export interface ModelCall {
  /** The system prompt in force, and what the user has said since the model last spoke. */
  prompt: string;
  /** A call with none is about something else, such as a title. */
  tools: readonly { name: string }[];
  /** The reply that starts the action or waits for it. Null once the conversation shows that it has ended. */
  act(callId: string, action: Action): Frame[] | null;
  result(value: Record<string, unknown>): Frame[];
  prose(text: string): Frame[];
  refusal(text: string): Frame[];
}

export function promptOf(messages: readonly { role: string; text: string }[]): string {
  const systemPrompts = messages.flatMap(({ role, text }) =>
    role === 'assistant' ? [] : (systemPromptIn(text) ?? []),
  );
  const latest = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  return [...systemPrompts.slice(-1), ...latest.flatMap(({ role, text }) => (role === 'user' ? text : []))].join('\n');
}

export function namedEvents(frames: readonly Frame[]): string {
  return frames.map((frame) => `event: ${frame.type}\ndata: ${JSON.stringify(frame)}\n\n`).join('');
}

/** Every reply counts the same, so that a rehearsal's totals can be foreseen. */
export const TOKENS = { input: 1000, output: 100 };

export interface QuotaWindow {
  window: QuotaReading['window'];
  percent: number;
  minutes: number;
  /** Seconds since the epoch. */
  resetsAt: number;
  /** This window is the reason for a refusal. */
  exhausted: boolean;
}

const WINDOW_MINUTES = { five_hour: 300, weekly: 10_080 };
/** A rehearsal should not have to sit out a real limit. */
const SHORT_RESET = 2000;

/** The quota that a reply reports. When `limited`, one window is full. */
export function quotaAt(now: number, usage: ScriptTurn['usage'] = {}, limited = false): QuotaWindow[] {
  const fullWindow = usage.weekly === 100 ? 'weekly' : 'five_hour';
  return (['five_hour', 'weekly'] as const).flatMap((window): QuotaWindow[] => {
    const exhausted = limited && window === fullWindow;
    const percent = exhausted ? 100 : usage[window];
    if (percent === undefined) return [];
    const minutes = WINDOW_MINUTES[window];
    const resetsIn = usage.resets_in ?? (limited && percent === 100 ? SHORT_RESET : minutes * 60_000);
    return [{ window, percent, minutes, exhausted, resetsAt: Math.ceil((now + resetsIn) / 1000) }];
  });
}
