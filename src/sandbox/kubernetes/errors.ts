import { setTimeout as sleep } from 'node:timers/promises';
import { ApiException } from '@kubernetes/client-node';
import { z } from 'zod';
import { messageOf, PilotError } from '../../support/errors.js';
import { parseJson } from '../../support/json.js';
import { SandboxFault, SandboxOutage } from '../sandbox.js';

const ANSWER_DEADLINE_MS = 60_000;
const UNAUTHORIZED = 401;
const FORBIDDEN = 403;
const NOT_FOUND = 404;
const CONFLICT = 409;
const BUSY = [429, 502, 503, 504];
const NETWORK_ERROR = /^E(CONN|HOST|NET|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN)/;

const Status = z.object({ message: z.string() });

/** Waits for one request, and words its failure. */
export async function callApi<T>(purpose: string, request: Promise<T>): Promise<T> {
  const timer = new AbortController();
  const silence = sleep(ANSWER_DEADLINE_MS, undefined, { signal: timer.signal }).then(() => {
    throw Object.assign(new Error('it gave no answer'), { code: 'ETIMEDOUT' });
  });
  try {
    return await Promise.race([request, silence]);
  } catch (error) {
    throw faultOf(purpose, error);
  } finally {
    timer.abort();
  }
}

/** Null when the cluster has no such thing. */
export function ifPresent<T>(request: Promise<T>): Promise<T | null> {
  return tolerating(NOT_FOUND, request);
}

/** Null when the cluster has it already. */
export function ifAbsent<T>(request: Promise<T>): Promise<T | null> {
  return tolerating(CONFLICT, request);
}

function tolerating<T>(status: number, request: Promise<T>): Promise<T | null> {
  return request.catch((error: unknown) => {
    if (error instanceof ApiException && error.code === status) return null;
    throw error;
  });
}

function faultOf(purpose: string, cause: unknown): PilotError {
  const status = statusOf(cause);
  const message = `The cluster could not ${purpose}: ${reasonOf(cause)}`;
  if (status === UNAUTHORIZED) {
    return new PilotError(message, 'Sign in to the cluster again, so that `kubectl get pods` works.', { cause });
  }
  if (status === FORBIDDEN || status === NOT_FOUND) {
    const cure = /quota|usage per|PodSecurity|admission/.test(message)
      ? "Change the resources under [kubernetes], or ask the cluster's administrator."
      : 'Check kubernetes.namespace, and that the RBAC manifest in docs/remote.md is applied there.';
    // A pod that was deleted a moment ago is not found either, and then another try helps.
    return new (status === NOT_FOUND ? SandboxFault : PilotError)(message, cure, { cause });
  }
  const isCutOff = cause instanceof Error && 'code' in cause && NETWORK_ERROR.test(String(cause.code));
  return new (isCutOff || BUSY.includes(status) ? SandboxOutage : SandboxFault)(
    isCutOff ? `pilot could not reach the cluster to ${purpose}: ${reasonOf(cause)}` : message,
    'Check the settings under [kubernetes] and that `kubectl get pods` works, then run the command again.',
    { cause },
  );
}

/** A refused WebSocket has its status only in its words. */
function statusOf(error: unknown): number {
  if (error instanceof ApiException) return error.code;
  return Number(/^Unexpected server response: (\d+)/.exec(messageOf(error))?.[1] ?? 0);
}

function reasonOf(error: unknown): string {
  if (!(error instanceof ApiException)) return messageOf(error);
  const body: unknown = typeof error.body === 'string' ? parseJson(error.body) : error.body;
  return Status.safeParse(body).data?.message ?? `it answered with status ${error.code}`;
}
