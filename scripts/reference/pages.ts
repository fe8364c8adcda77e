import { commandsPage } from './commands.js';
import { configPage } from './config.js';

/** What writes each generated page, by its path in the repository. */
export const REFERENCE_PAGES: Readonly<Record<string, () => string>> = {
  'docs/reference/commands.md': commandsPage,
  'docs/reference/config.md': configPage,
};
