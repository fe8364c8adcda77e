import { createRequire } from 'node:module';
import type { Page } from 'playwright-core';
import { request } from 'undici';
import { expect } from 'vitest';
import { type Project, SOON } from '../support/project.js';

/** Starts `pilot report`, and gives the address that it prints and its process. */
export async function startServer(shop: Pick<Project, 'pilot'>, address = '127.0.0.1:0') {
  let output = '';
  const server = shop.pilot('report', `-addr=${address}`);
  server.all.on('data', (chunk) => {
    output += chunk;
  });
  await expect.poll(() => output, SOON).toContain('Ctrl-C');
  const kill = () => server.kill('SIGKILL') && server;
  return { url: /http\S+/.exec(output)?.[0] ?? '', kill };
}

export const serve = async (shop: Pick<Project, 'pilot'>, address?: string) => (await startServer(shop, address)).url;

export async function send(url: string, method = 'GET', headers = {}, form?: Record<string, string>) {
  const body = form && new URLSearchParams(form).toString();
  const response = await request(url, { method, headers, body, reset: true });
  return { status: response.statusCode, headers: response.headers, text: await response.body.text() };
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
