// Preloaded into a process, which it kills just after the write that its URL numbers has reached the disk.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const crashAt = Number(new URL(import.meta.url).searchParams.get('at'));
let writes = 0;
const count = () => {
  if (++writes === crashAt) process.kill(process.pid, 'SIGKILL');
};

const { rename } = fs;
fs.rename = (from, to, callback) =>
  rename(from, to, (error) => {
    count();
    callback(error);
  });

const { appendFile } = fs.promises;
fs.promises.appendFile = (path, text, options) => appendFile(path, text, options).then(() => options?.flush && count());
syncBuiltinESMExports();
