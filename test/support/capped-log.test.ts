import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { expect, it } from 'vitest';
import { CappedLog } from '../../src/support/capped-log.js';
import { scratchDir } from './scratch.js';

async function logOf(megabytes: number) {
  const path = join(scratchDir(), 'logs/out.log');
  await pipeline(
    Readable.from(['First.', ...Array(megabytes).fill(Buffer.alloc(2 ** 20, '-')), 'Last.']),
    await CappedLog.open(path),
  );
  // In two steps, since one match of so many characters can overflow the stack.
  return readFileSync(path, 'utf8')
    .replace(/-{1,65536}/g, (run) => `<${run.length}>`)
    .replace(/(<\d+>)+/g, (runs) => `<${runs.match(/\d+/g).reduce((sum, length) => sum + Number(length), 0)}>`);
}

it('keeps all of 19 MB', async () => expect(await logOf(19)).toBe(`First.<${19 * 2 ** 20}>Last.`));

it('keeps both ends of 573 MB, and counts the rest', async () => {
  const [, head, gap, tail] = /^First\.<(\d+)>\n\[pilot left out ([\d,]+) bytes here\]\n<(\d+)>Last\.$/.exec(
    await logOf(573),
  );
  expect([Math.round(head / 2 ** 20), Math.round(tail / 2 ** 20)]).toEqual([16, 4]);
  expect(Number(head) + Number(gap.replaceAll(',', '')) + Number(tail)).toBe(573 * 2 ** 20);
});
