import type { RunState } from '../../core/state/state.js';
import { PLANS_ROUTE, planRoute } from '../../report/server/routes.js';
import { keyOf } from '../../store/all-plans.js';
import type { Checkout, RunFolders } from '../../store/places.js';
import { type PageSettings, pageSettingsOf } from '../page/address.js';
import type { PageServer } from '../page/server.js';
import { interruption } from '../signals.js';

/** The page that `run --wait` serves, so that a stop can be answered with no second command. */
export class PageOfRun {
  readonly #here: Checkout;
  #server: PageServer | undefined;
  #home = '';

  constructor(here: Checkout) {
    this.#here = here;
  }

  get origin(): string | undefined {
    return this.#server?.origin;
  }

  async serve(run: RunFolders, state: RunState): Promise<void> {
    this.#home ||= keyOf(run);
    await this.#show(await pageSettingsOf(run.root, state), 'The page is', planRoute(keyOf(run)));
  }

  /** For a plan that starts later, and has no page of its own yet. */
  serveAll(settings: PageSettings): Promise<void> {
    return this.#show(settings, 'The plans are', PLANS_ROUTE);
  }

  async close(): Promise<void> {
    await this.#server?.close(!interruption().aborted);
  }

  async #show(settings: PageSettings, what: string, route: string): Promise<void> {
    // Most runs have no use for the server's code.
    const { servePages } = await import('../page/server.js');
    this.#server ??= await servePages(settings, {
      here: this.#here,
      home: () => this.#home,
      onMoved: (warning) => process.stderr.write(`Warning: ${warning}\n`),
    });
    process.stdout.write(`${this.#server.describe(what, route)}\n`);
  }
}
