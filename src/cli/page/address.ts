import { hostname } from 'node:os';
import type { Config } from '../../config/config.js';
import { readConfig } from '../../config/read.js';
import type { RunState } from '../../core/state/state.js';
import { approvedConfig } from '../../run/open/inputs.js';

export type PageSettings = Config['report'];

/** Where the page is served decides nothing about the work, so a change to it needs no approval. */
export function pageSettingsOf(root: string, state: RunState): Promise<PageSettings> {
  return readConfig(root, state.inputs.configPath).then(
    ({ config }) => config.report,
    () => approvedConfig(state).report,
  );
}

export function hostOf(address: string): string {
  return address.slice(0, address.lastIndexOf(':'));
}

/** The address as a browser is given it. */
export function originOf(address: string): string {
  const host = hostOf(address);
  return `http://${['', '0.0.0.0', '[::]'].includes(host) ? hostname() : host}${address.slice(host.length)}`;
}
