// Runs inside a sandbox: scrub.js ROOT STAMP, with a JSON list of texts on stdin. It overwrites those texts in all that
// has changed below ROOT since the file STAMP did, and prints each path that held one. Lengths stay, so that an archive
// or a database keeps its offsets.
import * as fs from 'node:fs';

const CHUNK = 4 * 1024 * 1024;
const BLANK = 'x';

const [root = '', stamp = ''] = process.argv.slice(2);
const secrets = (JSON.parse(fs.readFileSync(0, 'utf8')) as string[]).map((text) => Buffer.from(text));
const overlap = Math.max(...secrets.map(({ length }) => length));
const buffer = Buffer.alloc(CHUNK + overlap);
const { dev: device } = fs.lstatSync(root);
const { ctimeMs: since } = fs.lstatSync(stamp);

// Paths are bytes, since a name need not be UTF-8.
visit(Buffer.from(root));

function visit(path: Buffer): void {
  const info = fs.lstatSync(path);
  const isNew = info.ctimeMs >= since;
  if (isNew && blank(Buffer.from(path))) remove(path);
  else if (info.isDirectory() && info.dev === device) withAccess(path, info, () => scrubFolder(path));
  else if (info.isFile() && isNew && info.uid === process.getuid?.())
    withAccess(path, info, () => scrubFile(path, info));
  else if (info.isFile() && isNew && info.mode & 0o002) scrubFile(path, info);
  else if (info.isSymbolicLink() && isNew && blank(fs.readlinkSync(path, 'buffer'))) remove(path);
}

function scrubFolder(path: Buffer): void {
  for (const name of namesIn(path)) visit(Buffer.concat([path, Buffer.from('/'), name]));
}

/** What this user cannot list belongs to the image. */
function namesIn(path: Buffer): Buffer[] {
  try {
    fs.accessSync(path, fs.constants.R_OK | fs.constants.X_OK);
  } catch {
    return [];
  }
  return fs.readdirSync(path, 'buffer');
}

function scrubFile(path: Buffer, { size, atime, mtime }: fs.Stats): void {
  const file = fs.openSync(path, 'r+');
  let hasHeld = false;
  for (let position = 0; position < size; position += CHUNK) {
    const bytes = buffer.subarray(0, fs.readSync(file, buffer, 0, buffer.length, position));
    if (!blank(bytes)) continue;
    fs.writeSync(file, bytes, 0, bytes.length, position);
    hasHeld = true;
  }
  fs.closeSync(file);
  if (!hasHeld) return;
  fs.utimesSync(path, atime, mtime);
  report(path);
}

/** Some tools, Go among them, leave files and folders that even their owner may not write to. */
function withAccess(path: Buffer, info: fs.Stats, work: () => void): void {
  const needed = info.isDirectory() ? 0o700 : 0o600;
  const isLocked = info.uid === process.getuid?.() && (info.mode & needed) !== needed;
  if (isLocked) fs.chmodSync(path, info.mode | needed);
  work();
  if (isLocked) fs.chmodSync(path, info.mode);
}

/** Returns whether there was anything to overwrite. */
function blank(bytes: Buffer): boolean {
  let hasFound = false;
  for (const secret of secrets) {
    for (let at = bytes.indexOf(secret); at >= 0; at = bytes.indexOf(secret, at + secret.length)) {
      bytes.fill(BLANK, at, at + secret.length);
      hasFound = true;
    }
  }
  return hasFound;
}

function remove(path: Buffer): void {
  fs.rmSync(path, { recursive: true });
  report(path);
}

function report(path: Buffer): void {
  process.stdout.write(`Took a secret out of ${path.toString().replace(/^\/+/, '/')}\n`);
}
