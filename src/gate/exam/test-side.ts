import { posix } from 'node:path';
import type { ChangedFile } from '../../git/diff.js';
import type { Hub, Overlay } from '../../git/hub.js';
import type { CheckContext } from '../checks/check.js';
import { isSource } from '../file-kinds.js';
import { type SourceChange, textOf } from '../languages/source.js';
import { withOldExamples } from './doc-examples.js';
import type { FollowRenames } from './renames.js';
import { supportIn } from './support.js';

const PROSE = /\.(md|rst|adoc)$/;

/** A change, parted into the tests with all that supports them, and the code. */
export interface Sides {
  /** Whether anything that the tests could notice has changed, and whether some of that is source. */
  changesCode: boolean;
  changesSource: boolean;
  /** What to lay over one tree to give it the other's tests. Empty when those are the same. */
  testsOf(side: 'before' | 'after'): Promise<Overlay[]>;
}

export async function sidesOf(
  context: CheckContext,
  follow: FollowRenames,
  { hub, ...commits }: { hub: Hub; before: string; after: string },
): Promise<Sides> {
  const { change, kinds, sources, definitions } = context;
  const support = await supportIn(context);
  const isTestSide = (path: string): boolean => kinds.isTest(path) || support.has(path);
  const paths = [...new Set(change.files.flatMap(({ path, oldPath }) => [path, oldPath]))].filter(isTestSide);
  const hosts = sources.filter(({ file }) => !isTestSide(file.path));
  const isCode = (file: ChangedFile): boolean => {
    const { before = null, after = null } = hosts.find((each) => each.file === file) ?? {};
    if (before !== null && after !== null && before.path === after.path)
      return textOf(before, 'code').trim() !== textOf(after, 'code').trim();
    return (
      !isTestSide(file.path) &&
      !PROSE.test(file.path) &&
      !definitions.some((each) => each.file === file && !/json|toml|xml|gradle/.test(posix.basename(file.path)))
    );
  };
  const code = change.files.filter(isCode);
  return {
    changesCode: code.length > 0,
    changesSource: code.some(({ path }) => isSource(path)),
    async testsOf(side): Promise<Overlay[]> {
      const rewrite: FollowRenames = side === 'before' ? follow : (text): string => text;
      const files: Overlay[] = [];
      for (const path of paths) {
        const content = await hub.read(commits[side], path);
        const parsed = sources.find((each) => each[side]?.path === path)?.[side];
        files.push({ path, content: parsed?.text ? rewrite(parsed.text) : content });
      }
      return [...files, ...hosts.flatMap((each) => spliced(each, side, rewrite))];
    },
  };
}

/** A source file of one side, with the tests and examples that it has on the other. */
function spliced({ before, after }: SourceChange, side: 'before' | 'after', rewrite: FollowRenames): Overlay[] {
  const [tests, host] = side === 'before' ? [before, after] : [after, before];
  if (host === null) return [];
  const inline = textOf(tests, 'tests');
  const text = inline === textOf(host, 'tests') ? host.text : `${textOf(host, 'code')}\n${rewrite(inline)}\n`;
  const content = side === 'before' ? withOldExamples(rewrite(tests?.text ?? ''), text, host.language) : text;
  return content === host.text ? [] : [{ path: host.path, content }];
}
