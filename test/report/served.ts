import { createRequire } from 'node:module';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { type Project, SOON } from '../support/project.js';

/** Starts `pilot report`, and returns the address that it prints. */
export async function serve(shop: Pick<Project, 'pilot'>, address = '127.0.0.1:0') {
  let output = '';
  shop.pilot('report', `-addr=${address}`).all.on('data', (chunk) => {
    output += chunk;
  });
  await expect.poll(() => output, SOON).toContain('Ctrl-C');
  return /http\S+/.exec(output)?.[0] ?? '';
}

export async function unfold(page: Page) {
  await page.evaluate("for (const each of document.querySelectorAll('details')) each.open = true");
}

/** What axe finds, light and dark, with everything unfolded. */
export async function violationsOn(page: Page) {
  await unfold(page);
  await page.evaluate(createRequire(import.meta.url)('axe-core').source);
  const found = [];
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate('axe.run()');
    found.push(
      ...violations.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    );
  }
  return found;
}

export const saved = (page: Page) => page.getByRole('status').getByText('Saved', { exact: true }).waitFor();
