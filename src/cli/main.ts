#!/usr/bin/env node
import { ownVersion } from '../support/shipped.js';

const args = process.argv.slice(2);
// Loading the parser of the command line takes as long as starting Node.
if (args.join() === '--version') console.log(ownVersion());
else {
  (await import('./signals.js')).outliveHangUp();
  process.exitCode = await (await import('./execute.js')).execute(args);
}
