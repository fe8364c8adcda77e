import { execa } from 'execa';
import type { NotifyConfig } from '../config/config.js';
import { isWebhookUrl } from '../config/tables/notify.js';
import { dispatcherFor } from '../sandbox/broker/outbound.js';
import { uplinkOf } from '../sandbox/broker/uplink.js';
import type { Environment } from '../support/environment.js';
import { messageOf } from '../support/errors.js';
import type { Notice } from './notice.js';

export interface Sender {
  config: NotifyConfig;
  /** `sandbox.ca_file`. */
  caFile: string | null;
  cwd: string;
  env: Environment;
}

const TIME_LIMIT = 10_000;
const DISCORD_LENGTH = 2000;
const DISCORD_NO_PREVIEWS = 4;

/** Returns what went wrong, in words that hold no webhook's address: that is its password. */
export async function sendNotice(notice: Notice, sender: Sender): Promise<string[]> {
  const { command, webhook, webhookEnv } = sender.config;
  const problems = await Promise.all([
    command === null ? null : runCommand(command, notice, sender),
    webhook === null ? null : post(webhook, notice, sender),
    webhookEnv === null ? null : (missingWebhook(sender) ?? post(sender.env[webhookEnv]?.trim() ?? '', notice, sender)),
  ]);
  return problems.filter((problem) => problem !== null);
}

export function missingWebhook({ config: { webhookEnv }, env }: Sender): string | null {
  if (webhookEnv === null || isWebhookUrl(env[webhookEnv]?.trim() ?? '')) return null;
  return `notify.webhook_env names ${webhookEnv}, which holds no http(s) address.`;
}

/** The notice reaches the command as data, and is never part of its line. */
async function runCommand([program = '', ...args]: string[], notice: Notice, sender: Sender): Promise<string | null> {
  const fields = Object.entries(notice).map(([name, value]) => [`PILOT_${name.toUpperCase()}`, value ?? '']);
  const { failed, shortMessage } = await execa(program, args, {
    cwd: sender.cwd,
    env: { ...sender.env, ...Object.fromEntries(fields) },
    extendEnv: false,
    input: `${JSON.stringify(notice)}\n`,
    // A pipe would keep pilot waiting for whatever the command leaves running.
    stdout: 'ignore',
    stderr: 'ignore',
    timeout: TIME_LIMIT,
    reject: false,
  });
  return failed ? `notify.command: ${shortMessage}` : null;
}

async function post(address: string, notice: Notice, { config, env, caFile, cwd }: Sender): Promise<string | null> {
  const url = new URL(address);
  const isNtfy = (config.format ?? (url.hostname.startsWith('ntfy.') ? 'ntfy' : 'json')) === 'ntfy';
  const login = btoa(`${unescape(url.username)}:${unescape(url.password)}`);
  const { request } = await import('undici');
  const dispatcher = await dispatcherFor(url, uplinkOf(env, caFile, cwd));
  try {
    const { statusCode, body } = await request(url, {
      method: 'POST',
      headers: {
        'content-type': isNtfy ? 'text/plain; charset=utf-8' : 'application/json',
        ...(isNtfy && notice.link !== null ? { click: notice.link } : {}),
        ...(url.username || url.password ? { authorization: `Basic ${login}` } : {}),
      },
      body: isNtfy ? `${notice.title}\n${notice.message}` : JSON.stringify(chatMessage(notice)),
      signal: AbortSignal.timeout(TIME_LIMIT),
      dispatcher,
    });
    await body.dump();
    return statusCode < 300 ? null : `${url.host} answered ${statusCode}.`;
  } catch (error) {
    return `${url.host}: ${messageOf(error)}`;
  } finally {
    await dispatcher.destroy();
  }
}

/** Slack reads `text` and Discord `content`, and each passes over the other's keys. No text but pilot's own link may link, and none may mention. */
function chatMessage(notice: Notice): object {
  const whole = `${notice.title}\n${notice.message}`;
  return {
    ...notice,
    text: whole.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    content: whole
      .split('\n')
      .map((line) => (line === notice.link ? `<${line}>` : line.replace(/[\\*_~`|<>[\]#@]/g, '\\$&')))
      .join('\n')
      .slice(0, DISCORD_LENGTH),
    allowed_mentions: { parse: [] },
    flags: DISCORD_NO_PREVIEWS,
  };
}
