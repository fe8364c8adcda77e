#!/usr/bin/env node
import { CommanderError } from 'commander';
import { describeFault } from './faults.js';
import { withTwoDashes } from './flags.js';
import { createProgram } from './program.js';

// `pilot status | head` closes the pipe, and a closed terminal must not end a run in mid-step.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

try {
  const program = createProgram((code) => {
    process.exitCode = code;
  });
  await program.parseAsync(withTwoDashes(process.argv.slice(2), program), { from: 'user' });
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 1;
  } else {
    process.stderr.write(`${describeFault(error)}\n`);
    process.exitCode = 1;
  }
}
