import { chromium } from 'playwright-core';
import { describe, inject, onTestFinished } from 'vitest';

/** Skipped when the global setup found no browser. */
export function describeWithBrowser(name: string, fn: () => void) {
  describe.skipIf(inject('browser') === null)(name, fn);
}

export async function newPage(width: number, javaScriptEnabled = true) {
  const args = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];
  const browser = await chromium.launch({ executablePath: inject('browser') ?? undefined, args });
  onTestFinished(() => browser.close());
  return browser.newPage({ viewport: { width, height: 800 }, javaScriptEnabled });
}
