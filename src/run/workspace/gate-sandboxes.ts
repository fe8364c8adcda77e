import type { Sandbox, Snapshot } from '../../sandbox/sandbox.js';
import { orElse, swallow } from '../../support/debug.js';
import { closeWithBroker, type SandboxWithBroker } from './with-broker.js';

/** Two sandboxes that are open at once need two names. */
type Place = 'gate' | 'gate-2';
type Opened = SandboxWithBroker & { place: Place; digest: string | undefined };
type Warm = (sandbox: Sandbox) => Promise<unknown>;

export interface GateSource {
  open(place: Place, snapshot: Snapshot | undefined): Promise<SandboxWithBroker>;
  /** Whether a second sandbox may be opened while the first is in use. */
  canOverlap: boolean;
  hasSetup: boolean;
}

/** One lane's gate sandboxes. Each serves once, and the next is made ready before it is needed. */
export class GateSandboxes {
  readonly #source: GateSource;
  #spare: Promise<Opened | null> | null = null;
  /** Used, and left open until pilot has time to close it, or needs its place. */
  readonly #spent: Opened[] = [];
  #closing: Promise<void> = Promise.resolve();

  constructor(source: GateSource) {
    this.#source = source;
  }

  /**
   * Lends a fresh sandbox. The next one from the same snapshot is made ready by `warm`, which must run nothing of an
   * agent's. `use` may call `onIdle` when pilot has time for that.
   */
  async withFresh<T>(
    snapshot: Snapshot | undefined,
    use: (sandbox: Sandbox, onIdle: () => void) => Promise<T>,
    warm?: Warm,
  ): Promise<T> {
    const { canOverlap, hasSetup } = this.#source;
    const wantsSpare = snapshot !== undefined && warm !== undefined;
    // With no setup, a snapshot only saves later gates a whole checkout, so this gate need not wait for one.
    const current = await this.#take(
      wantsSpare && canOverlap && !hasSetup ? { ...snapshot, isOptional: true } : snapshot,
    );
    const makeSpare = async (place: Place): Promise<Opened | null> => {
      await this.#closeSpent();
      // Whoever has taken the spare meanwhile will not wait for a new one.
      if (!wantsSpare || current.sandbox.kind === 'runner' || this.#spare === null) return null;
      const opened = await this.#open(place, snapshot);
      await warm(opened.sandbox).catch(swallow);
      return opened;
    };
    const onIdle = (): void => {
      if (canOverlap) this.#spare ??= makeSpare(current.place === 'gate' ? 'gate-2' : 'gate').catch(orElse(null));
    };
    const result = await use(current.sandbox, onIdle).catch(async (error) => {
      await closeWithBroker(current);
      throw error;
    });
    this.#spent.push(current);
    this.#spare ??= makeSpare(current.place).catch(orElse(null));
    return result;
  }

  /** More work on the sandbox that is ready for the next gate, if one is. */
  warm(prepare: Warm): void {
    this.#spare &&= this.#spare.then(async (spare) => {
      if (spare !== null) await prepare(spare.sandbox).catch(swallow);
      return spare;
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.#takeSpare().then((spare) => spare && closeWithBroker(spare)), this.#closeSpent()]);
  }

  async #take(snapshot: Snapshot | undefined): Promise<Opened> {
    const spare = await this.#takeSpare();
    if (spare !== null && spare.digest === snapshot?.digest) return spare;
    if (spare !== null) this.#spent.push(spare);
    await this.#closeSpent();
    return this.#open('gate', snapshot);
  }

  async #takeSpare(): Promise<Opened | null> {
    const spare = this.#spare;
    this.#spare = null;
    return spare;
  }

  async #open(place: Place, snapshot: Snapshot | undefined): Promise<Opened> {
    return { ...(await this.#source.open(place, snapshot)), place, digest: snapshot?.digest };
  }

  #closeSpent(): Promise<void> {
    const closings = this.#spent.splice(0).map((opened) => closeWithBroker(opened).catch(swallow));
    this.#closing = Promise.all([this.#closing, ...closings]).then(() => {});
    return this.#closing;
  }
}
