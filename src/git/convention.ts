import type { Hub } from './hub.js';

const CONVENTIONAL = /^[a-z]+(?:\([^)]*\))?!?: /;
const SUBJECTS_READ = 30;
const TYPES: [RegExp, string][] = [
  [/^(?:fix|mend|correct|address)\b/i, 'fix'],
  [/^(?:refactor|rename|move|extract)\b/i, 'refactor'],
  [/^document\b/i, 'docs'],
  [/^archive\b/i, 'chore'],
];

/** Agents are asked to write as `git log` does. This mends a message that lacks the type that most there have. */
export async function inConvention(hub: Hub, base: string, message: string): Promise<string> {
  if (CONVENTIONAL.test(message)) return message;
  const subjects = String(await hub.git.remembered(['log', `-${SUBJECTS_READ}`, '--no-merges', '--format=%s', base]))
    .trim()
    .split('\n');
  if (subjects.filter((subject) => CONVENTIONAL.test(subject)).length <= subjects.length / 2) return message;
  const type = TYPES.find(([pattern]) => pattern.test(message))?.[1] ?? 'feat';
  return `${type}: ${message.replace(/^[A-Z](?=[a-z]|\s)/, (letter) => letter.toLowerCase())}`;
}
