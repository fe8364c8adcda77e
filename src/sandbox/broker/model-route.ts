import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Uplink } from './uplink.js';

/** Answers an agent CLI's model calls: a real upstream with the key swapped in, or the scripted model. */
export type ModelRoute = (
  request: IncomingMessage,
  response: ServerResponse,
  uplink: Uplink,
  onReply?: ReplyListener,
) => Promise<void>;

/** Hears of each reply, with the time that its Retry-After names, in milliseconds since the epoch. */
export type ReplyListener = (retryAt: number | undefined) => void;

/** The error type of a call that pilot itself turns away, which says nothing about the vendor. */
export const OWN_REFUSAL = 'pilot_refused';

/** Refuses a model call so that the CLI gives up at once: Claude Code does on 402, and Codex on 400. */
export function refuseModelCall(request: IncomingMessage, response: ServerResponse, message: string): void {
  const status = request.headers['anthropic-version'] === undefined ? 400 : 402;
  sendModelError(response, status, { type: OWN_REFUSAL, message }, { 'x-should-retry': 'false' });
}

/** The body suits both vendors' wire formats. A response that has already begun is cut instead. */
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
