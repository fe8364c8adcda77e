// Loaded into pilot with --import. It kills pilot just before its KILL_AT-th change to a file, or else at its first new event.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

let count = 0;
for (const name of [
  'mkdirSync',
  'cpSync',
  'writeSync',
  'renameSync',
  'linkSync',
  'rmSync',
  'writeFileSync',
  'appendFileSync',
]) {
  const change = fs[name];
  fs[name] = (...args) => {
    if (name === 'appendFileSync') process.exit(7);
    if (++count === Number(process.env.KILL_AT)) process.kill(process.pid, 'SIGKILL');
    return change(...args);
  };
}
syncBuiltinESMExports();
