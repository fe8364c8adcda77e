import type { QuotaWindow } from './quota.js';

/** One server-sent event. */
export interface Frame {
  type: string;
  [field: string]: unknown;
}

export interface WireError {
  status: number;
  error: { type: string; message: string; [detail: string]: unknown };
}

/** One vendor's wire protocol. */
export interface Wire {
  path: string;
  /** Throws when the body is not of this protocol. */
  read(body: unknown): ModelCall;
  quotaHeaders(quota: readonly QuotaWindow[]): Record<string, string>;
  usageLimit(quota: readonly QuotaWindow[]): WireError;
  overloaded: WireError;
}

/** One request, and the replies that it can get. */
export interface ModelCall {
  /** What the user has said since the model last spoke. */
  prompt: string;
  /** The reply that starts the command or waits for it. Null once the conversation shows that it has ended. */
  shell(callId: string, command: string): Frame[] | null;
  result(value: Record<string, unknown>): Frame[];
  prose(text: string): Frame[];
}

/** Every reply counts the same, so that a rehearsal's totals can be foreseen. */
export const TOKENS = { input: 1000, output: 100 };
