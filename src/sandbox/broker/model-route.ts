import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Uplink } from './uplink.js';

/** Answers an agent CLI's model calls: a real upstream with the key swapped in, or the scripted model. */
export type ModelRoute = (
  request: IncomingMessage,
  response: ServerResponse,
  uplink: Uplink,
  onReply?: ReplyListener,
) => Promise<void>;

/** How a model call ended, as the broker saw it. */
export interface ModelReply {
  status: number;
  /** The end of its body, which holds an error or the count of tokens. */
  end: string;
  /** The time that its Retry-After names, in milliseconds since the epoch. */
  retryAt?: number | undefined;
  /** The CLI is told not to try again. */
  isFinal?: boolean;
}

export type ReplyListener = (reply: ModelReply) => void;

/** The status of a call that reached no server, or whose reply broke off. */
export const BROKEN = 502;

/** Where the CLIs put what they take for their key. */
export const KEY_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key'];

/** The error type of a call that pilot itself turns away, which says nothing about the vendor. */
export const OWN_REFUSAL = 'pilot_refused';

/** Refuses a model call so that the CLI gives up at once: Claude Code does on 402, and Codex on 400. */
export function refuseModelCall(
  request: IncomingMessage,
  response: ServerResponse,
  message: string,
  onReply?: ReplyListener,
): void {
  const status = request.headers['anthropic-version'] === undefined ? 400 : 402;
  onReply?.({ status, end: JSON.stringify({ type: OWN_REFUSAL, message }), isFinal: true });
  sendModelError(response, status, { type: OWN_REFUSAL, message }, { 'x-should-retry': 'false' });
}

/** The body suits every vendor's wire formats. A response that has already begun is cut instead. */
export function sendModelError(
  response: ServerResponse,
  status: number,
  error: { type: string; message: string; [detail: string]: unknown },
  headers: Record<string, string> = {},
): void {
  if (response.headersSent) {
    response.destroy();
    return;
  }
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify({ type: 'error', error }));
}

/** The path and query of a model call, with dot segments resolved. */
export function modelCallUrl(request: IncomingMessage): URL {
  return new URL(request.url ?? '/', 'http://gateway.invalid');
}

/** What a sandbox holds in place of a key, for one attempt. */
export function newPlaceholder(): string {
  return `pilot-placeholder-${randomBytes(24).toString('hex')}`;
}
