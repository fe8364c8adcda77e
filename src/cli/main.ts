#!/usr/bin/env node
import { ownVersion } from '../support/shipped.js';

// `pilot status | head` closes the pipe, and a closed terminal must not end a run in mid-step.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

const args = process.argv.slice(2);
// Loading the parser of the command line takes as long as starting Node.
if (args.join() === '--version') process.stdout.write(`${ownVersion()}\n`);
else process.exitCode = await (await import('./execute.js')).execute(args);
