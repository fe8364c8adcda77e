import { fileKinds, isSource } from '../../gate/file-kinds.js';
import { type FileStat, fileStats, readPatch } from '../../git/patch.js';
import { orElse } from '../../support/debug.js';
import { fenced, oneLine } from '../../support/text.js';
import type { Context } from '../context.js';

const DIFF_BYTES_SHOWN = 150_000;
/** The gate objects to a task with more. */
const FILES_LISTED = 1000;
/** A file that changes by more would crowd the others out. */
const MANY_LINES = 1000;
const GENERATED_LINES_SHOWN = 100;

interface DiffView {
  diff: string;
  isDiffCut: boolean;
  files: { path: string; counts: string; isLeftOut: boolean }[];
  moreFiles: number;
}

/** The one that each lane will ask for next. */
const ahead = new WeakMap<Context['sandboxes'], { range: string; view: DiffView }>();

/** For when pilot has time to spare. If it fails, `diffView` meets the cause. */
export async function readDiffAhead(from: string, to: string, context: Context): Promise<void> {
  const view = await readDiff(from, to, context, DIFF_BYTES_SHOWN).catch(orElse(null));
  if (view !== null) ahead.set(context.sandboxes, { range: [from, to, DIFF_BYTES_SHOWN].join(), view });
}

export async function diffView(
  from: string,
  to: string,
  context: Context,
  maxBytes = DIFF_BYTES_SHOWN,
): Promise<DiffView> {
  const known = ahead.get(context.sandboxes);
  return known?.range === [from, to, maxBytes].join() ? known.view : readDiff(from, to, context, maxBytes);
}

/** Source first, and the largest files last. Every file is listed, and a long diff of a generated one is only that. */
async function readDiff(from: string, to: string, context: Context, maxBytes: number): Promise<DiffView> {
  const { hub, config } = context;
  const { planPath } = context.state().base;
  const kinds = fileKinds(config.gate);
  const isGenerated = (file: FileStat): boolean => kinds.isGenerated({ ...file, before: null });
  const rank = (file: FileStat): number => {
    if (isGenerated(file)) return 4;
    if (sizeOf(file) > MANY_LINES) return isSource(file.path) ? 2 : 3;
    return kinds.isTest(file.path) || !isSource(file.path) ? 1 : 0;
  };
  const all = (await fileStats(hub, from, to)).filter(({ path }) => path !== planPath);
  const files = all.sort((a, b) => rank(a) - rank(b)).slice(0, FILES_LISTED);
  const leftOut = files.filter((file) => isGenerated(file) && sizeOf(file) > GENERATED_LINES_SHOWN);
  const without = [...(planPath.startsWith('../') ? [] : [planPath]), ...leftOut.map(({ path }) => path)];
  const { text, isCut } = await readPatch(hub, from, to, { order: files.map(({ path }) => path), without, maxBytes });
  return {
    diff: all.length === 0 ? 'No file changed.' : fenced(text, 'diff'),
    isDiffCut: isCut,
    files: files.map((file) => ({
      path: oneLine(file.path === file.oldPath ? file.path : `${file.path} (was ${file.oldPath})`),
      counts: file.added === null ? 'binary' : `+${file.added} -${file.removed}`,
      isLeftOut: leftOut.includes(file),
    })),
    moreFiles: all.length - files.length,
  };
}

function sizeOf({ added, removed }: FileStat): number {
  return (added ?? 0) + (removed ?? 0);
}
