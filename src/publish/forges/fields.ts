import { z } from 'zod';
import type { Comment, Issue } from './forge.js';

// What the forges' answers have in common.

export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');

/** A user's name. A deleted account has none. */
export const login = z
  .object({ login: z.string() })
  .nullable()
  .transform((user) => user?.login ?? 'ghost');

/** A comment, on GitHub and on Gitea. */
export const commentFields = z.object({ id: z.number(), user: login, body: text, html_url: text });

export const issueFields = commentFields.extend({ title: z.string(), pull_request: z.object({}).nullish() });

/** `kind` keeps the ids apart, since each kind of comment has numbers of its own. */
export function commentOf(kind: string, { id, user, body, html_url }: z.infer<typeof commentFields>): Comment {
  return { id: `${kind}-${id}`, author: user, body, url: html_url };
}

export function issueOf(issue: z.infer<typeof issueFields>, comments: readonly Comment[]): Issue {
  return {
    url: issue.html_url,
    title: issue.title,
    isRequest: Boolean(issue.pull_request),
    comments: [commentOf('issue', issue), ...comments],
  };
}
