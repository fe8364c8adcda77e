import { z } from 'zod';
import { withFix } from '../issues.js';
import { table } from '../table.js';
import { commandLine, plainUrl, variableName } from '../values.js';

/** The server that `roles.*.browser` stands for. */
export const BROWSER_SERVER = 'browser';

const headerName = z
  .string()
  .refine(
    (text) => /^[a-z][a-z0-9-]*$/i.test(text),
    withFix('This is not the name of a header.', 'Write the name alone, such as "X-Api-Key".'),
  )
  .transform((text) => text.toLowerCase());

export const mcpTable = table({
  command: commandLine
    .optional()
    .meta({ description: 'Starts the server inside the sandbox.', examples: [['node', 'tools/mcp.js']] }),
  env: z.record(variableName, z.string()).default({}).describe('Plain variables for that command.'),
  url: plainUrl.optional().describe('A remote server, which the broker reaches.'),
  api_key_env: variableName.optional().describe("The variable that holds the remote server's key."),
  header: headerName.optional().describe('The header that takes the key. By default it goes as a bearer token.'),
});
