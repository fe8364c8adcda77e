import { isatty } from 'node:tty';
import { PilotError } from '../support/errors.js';

/** Long enough to end the agents and close the sandboxes. A download or an image build is not waited for. */
const GRACE = 15_000;
/** How long after a hang-up a failure is blamed on it. */
const AFTERSHOCK = 10_000;

const hasTerminal = isatty(1) || isatty(2);
let hungUpAt = Number.NEGATIVE_INFINITY;
let interrupted: AbortSignal | undefined;

/** Node undoes what `nohup` has set. But `nohup` also takes the terminal away, and without one a hang-up means nothing. */
export function outliveHangUp(): void {
  if (hasTerminal) return;
  process.on('SIGHUP', () => {
    hungUpAt = Date.now();
    process.stderr.write(
      'The terminal has closed, and pilot goes on. Follow a run with `pilot status`, and end it with `pilot pause`.\n',
    );
  });
}

/** A shell sends its hang-up to the whole job, and so also to a git that pilot is running. True once for each. */
export function hasJustHungUp(): boolean {
  const isRecent = Date.now() - hungUpAt < AFTERSHOCK;
  hungUpAt = Number.NEGATIVE_INFINITY;
  return isRecent;
}

/** The first signal ends the run in good order. A second one, or a step that will not end, exits: sandboxes follow. */
export function interruption(): AbortSignal {
  if (interrupted !== undefined) return interrupted;
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', ...(hasTerminal ? ['SIGHUP'] : [])]) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(1);
      controller.abort(new PilotError('Interrupted. Nothing is lost.', 'Go on with `pilot run`.'));
      setTimeout(() => process.exit(1), GRACE).unref();
    });
  }
  interrupted = controller.signal;
  return interrupted;
}
