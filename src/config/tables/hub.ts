import { table } from '../table.js';
import { absolutePath, argumentText } from '../values.js';

export const hubTable = table({
  upstream: argumentText.optional().describe('A git URL or path to fetch the base branch from.'),
  path: absolutePath.optional().describe("Accepted from koryluspilot's configs, and not used."),
});
