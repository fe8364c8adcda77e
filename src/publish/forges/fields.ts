import { z } from 'zod';

// What the forges' answers have in common.

export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');

/** A deleted account has none. */
export const login = z
  .object({ login: z.string() })
  .nullable()
  .transform((user) => user?.login ?? 'ghost');

/** A comment, on GitHub and on Gitea. */
export const commentFields = z.object({ id: z.number(), user: login, body: text, html_url: text });
