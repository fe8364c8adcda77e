import { PassThrough } from 'node:stream';
import type { RoleConfig } from '../config/config.js';
import type { UsageAnswer } from '../core/policy/quota.js';
import type { Broker } from '../sandbox/broker/broker.js';
import { programOf } from '../sandbox/packages.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { parseJson } from '../support/json.js';
import { Tail } from '../support/tail.js';
import { adapters } from './adapters.js';
import { resetAgentHome } from './agent-home.js';
import { lineSink } from './lines.js';

interface UsageQuestion {
  sandbox: Sandbox;
  broker: Broker;
  role: RoleConfig;
  timeLimit: number;
  signal: AbortSignal;
}

export const USAGE_TIME_LIMIT = 30_000;

/** Only a CLI with a sign-in of its own can be asked: a token lacks the scope, and a key has no such quota. */
export function canQueryUsage({ tool, auth, runner }: RoleConfig): boolean {
  return adapters[tool].usageQuery !== undefined && (runner !== null || auth === 'login');
}

/** Asks the role's CLI how much of its quota is used. This costs no tokens. */
export async function queryUsage({ sandbox, broker, role, timeLimit, signal }: UsageQuestion): Promise<UsageAnswer> {
  const { usageQuery, home, vendorHosts } = adapters[role.tool];
  if (usageQuery === undefined) return { problem: `${role.tool} cannot be asked for its quota.` };
  const { launch, requests, read } = usageQuery;
  const homeEnv = await resetAgentHome(sandbox, home, launch.home);
  let answer: UsageAnswer | undefined;
  // The CLIs drop a question whose input has ended, and end by themselves when it does.
  const stdin = new PassThrough();
  stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(''));
  const stdout = lineSink((line) => {
    answer ??= read(parseJson(line));
    if (answer !== undefined && stdin.writable) stdin.end();
  });
  const stderr = new Tail(300);
  const { revoke } = broker.grant({ hosts: vendorHosts });
  const timeout = AbortSignal.timeout(timeLimit);
  const command = {
    argv: [programOf(role), ...launch.argv],
    env: { ...launch.env, ...homeEnv },
    stdin,
    stdout,
    stderr,
  };
  await sandbox.run({ ...command, signal: AbortSignal.any([signal, timeout]) }).finally(revoke);
  signal.throwIfAborted();

  answer ??= { problem: `${role.tool} gave no answer${timeout.aborted ? ' in time' : ''}. ${stderr.text}`.trim() };
  const isEmpty = 'readings' in answer && answer.readings.length === 0;
  return isEmpty ? { problem: `${role.tool} named no quota. It may not be signed in to a subscription.` } : answer;
}
