import { z } from 'zod';
import { configSchema } from './schema.js';

/** Where a repository gets a copy for its editors: git ignores that folder, and the path is the same for everyone. */
export const LOCAL_SCHEMA = 'tmp/koryluspilot/.config.schema.json';

/** Draft 7 is the latest that TOML editors know. */
export function configJsonSchema(): string {
  const schema = z.toJSONSchema(configSchema, { io: 'input', unrepresentable: 'any', target: 'draft-7' });
  return `${JSON.stringify({ title: 'koryluspilot.toml', ...schema }, null, 2)}\n`;
}
