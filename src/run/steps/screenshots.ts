import { posix } from 'node:path';
import { Writable } from 'node:stream';
import { screenshotFolder } from '../../agents/abilities/mcp.js';
import type { Screenshot, WorkResult } from '../../core/format/results.js';
import type { Sandbox } from '../../sandbox/sandbox.js';
import { keepScreenshot, LARGEST_SCREENSHOT } from '../../store/screenshots.js';
import type { Context } from '../context.js';

type GivenItem = WorkResult['verification_items'][number] & { screenshots?: string[] };

const MOST_IN_A_RESULT = 12;
const TIME_LIMIT = 30_000;

/** Takes a limit, and the places where the file may be. Only a regular file is read, since a pipe would never end. */
const READ = 'limit=$1; shift; for path do [ ! -f "$path" ] || exec head -c "$limit" "$path"; done; exit 1';

/** Fetches the files that a result's checklist items name. Of one that is not taken, the item says why. */
export async function withScreenshots<Result extends WorkResult>(
  result: Result,
  sandbox: Sandbox,
  { run, observer }: Pick<Context, 'run' | 'observer'>,
): Promise<Result> {
  let room = MOST_IN_A_RESULT;
  const take = async (path: string): Promise<Screenshot> => {
    const name = posix.basename(path).slice(0, 200);
    if (room-- <= 0) return { name, problem: `a step may hand in only ${MOST_IN_A_RESULT}` };
    const bytes = await read(path, sandbox);
    return { name, ...(bytes === null ? { problem: 'there is no such file' } : await keepScreenshot(bytes, run)) };
  };
  const items = [];
  for (const { screenshots = [], ...item } of result.verification_items as GivenItem[]) {
    const images: Screenshot[] = [];
    for (const path of screenshots.slice(0, MOST_IN_A_RESULT + 1)) images.push(await take(path));
    for (const each of images)
      if ('problem' in each) observer.warn(`The screenshot ${each.name} is left out: ${each.problem}.`);
    items.push(images.length === 0 ? item : { ...item, images });
  }
  return { ...result, verification_items: items };
}

async function read(path: string, sandbox: Sandbox): Promise<Buffer | null> {
  if (path.includes('\0') || path.length > 4000) return null;
  const places = [screenshotFolder(sandbox.paths), sandbox.paths.clone].map((folder) => posix.resolve(folder, path));
  const chunks: Buffer[] = [];
  let length = 0;
  const stdout = new Writable({
    write(chunk: Buffer, _encoding, done): void {
      // The sandbox's `head` is within the agent's reach.
      if (length <= LARGEST_SCREENSHOT) chunks.push(chunk);
      length += chunk.length;
      done();
    },
  });
  const argv = ['sh', '-c', READ, 'sh', String(LARGEST_SCREENSHOT + 1), ...places];
  const { code } = await sandbox.run({ argv, stdout, signal: AbortSignal.timeout(TIME_LIMIT) });
  return code === 0 ? Buffer.concat(chunks) : null;
}
