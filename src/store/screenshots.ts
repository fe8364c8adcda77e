import { createHash } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { orElse, swallow } from '../support/debug.js';
import type { RunFolders } from './places.js';

export const LARGEST_SCREENSHOT = 2 * 2 ** 20;
/** A small file can unpack to more than a browser can hold. */
const MOST_PIXELS = 40_000_000;
/** Not SVG, which can hold a script. */
const MEDIA_TYPES: Record<string, string> = { png: 'image/png', jpg: 'image/jpeg', webp: 'image/webp' };

/** Stores an image in the run's record, under a name made from its content. */
export async function keepScreenshot(
  bytes: Buffer,
  { record }: RunFolders,
): Promise<{ file: string } | { problem: string }> {
  if (bytes.length > LARGEST_SCREENSHOT) return { problem: 'it is over 2 MB' };
  const { type = '', width = 0, height = 0 } = (await measure(bytes)) ?? {};
  if (!(type in MEDIA_TYPES) || width * height === 0) return { problem: 'it is not a PNG, JPEG or WebP image' };
  if (width * height > MOST_PIXELS) return { problem: 'it has over 40 million pixels' };
  const file = `${createHash('sha256').update(bytes).digest('hex').slice(0, 32)}.${type}`;
  await mkdir(join(record, 'screenshots'), { recursive: true });
  await writeFileAtomic(join(record, 'screenshots', file), bytes);
  return { file };
}

/** As a `data:` URL, so that a report is still one file. Null when it is gone. */
export async function readScreenshot(file: string, { record }: RunFolders): Promise<string | null> {
  const bytes = await readFile(join(record, 'screenshots', file)).catch(orElse(null));
  return bytes && `data:${MEDIA_TYPES[file.replace(/.*\./, '')]};base64,${bytes.toString('base64')}`;
}

async function measure(bytes: Buffer): Promise<{ type?: string; width: number; height: number } | undefined> {
  const { imageSize, disableTypes, types } = await import('image-size');
  disableTypes(types.filter((type) => !(type in MEDIA_TYPES)));
  try {
    return imageSize(bytes);
  } catch (error) {
    return swallow(error);
  }
}
