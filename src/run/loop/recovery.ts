import { SandboxFault, SandboxOutage } from '../../sandbox/sandbox.js';
import type { Context } from '../context.js';
import { waitUnlessPaused } from './pause.js';

const MAX_FAULTS = 3;
/** About ten minutes, which is enough for an engine's update. */
const MAX_OUTAGES = 300;
const OUTAGE_WAIT = 2000;

/** A broken sandbox says nothing about the work, so its step runs again and no limit counts it. */
export class Recovery {
  #faults = 0;
  #outages = 0;

  /** Resolves when the step may be tried again, and otherwise throws the error. */
  async after(error: unknown, context: Context): Promise<void> {
    if (!(error instanceof SandboxFault)) throw error;
    const { observer, sandboxes, clock, config } = context;
    const isOutage = error instanceof SandboxOutage;
    if (isOutage ? ++this.#outages >= MAX_OUTAGES : ++this.#faults >= MAX_FAULTS) throw error;
    if (!isOutage || this.#outages === 1) observer.warn(error.message);
    observer.doing(isOutage ? 'waiting for the engine to come back' : 'starting the sandbox again');
    await sandboxes.closeLane();
    const wait = isOutage ? OUTAGE_WAIT : config.limits.retryDelay * (this.#faults - 1);
    await waitUnlessPaused(clock.now() + wait, context);
  }
}
