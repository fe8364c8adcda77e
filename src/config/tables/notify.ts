import { z } from 'zod';
import { withFix } from '../issues.js';
import { table } from '../table.js';
import { filledText, runner, variableName } from '../values.js';

export function isWebhookUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

const webhook = z.string().refine(isWebhookUrl, withFix('This is not an http(s) URL.', 'Paste the whole address.'));

export const notifyTable = table({
  command: z.union([filledText, runner]).optional().describe('A shell command, or a program and its arguments.'),
  webhook: webhook.optional().describe('An address to post to: Slack, Discord, ntfy or your own.'),
  webhook_env: variableName.optional().describe('The variable that holds that address, to keep it out of git.'),
  format: z.enum(['json', 'ntfy']).optional().describe('By default "ntfy" for a host named ntfy, else "json".'),
}).transform(({ command, ...rest }) => ({
  ...rest,
  command: typeof command === 'string' ? ['sh', '-c', command] : command,
}));
