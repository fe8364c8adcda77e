import { posix } from 'node:path';
import type { Node } from '@vscode/tree-sitter-wasm';
import type { Change, ChangedFile, Line, Version } from '../../git/diff.js';
import { fieldText, nodesOf, withSyntaxTree } from './syntax.js';

export interface AreaHit {
  path: string;
  line: number | null;
  text: string;
}

/** The changed lines that lie in a top-level function which calls one of `names`, before the change or after. */
export async function inFunctionsCalling(file: ChangedFile, names: readonly string[]): Promise<AreaHit[]> {
  const hits = async (version: Version | null, lines: readonly Line[], sign: string): Promise<AreaHit[]> => {
    if (version === null || lines.length === 0 || !names.some((name) => version.text.includes(name))) return [];
    const ranges = await withSyntaxTree('go', version.text, (root) =>
      // In a file that does not parse, holding the name is enough.
      (root.hasError
        ? [root]
        : outerFunctions(root).filter((each) => calledNames(each).some((name) => names.includes(name)))
      ).map(({ startPosition, endPosition }) => ({ first: startPosition.row + 1, last: endPosition.row + 1 })),
    );
    const inside = lines.filter(({ number }) => ranges.some(({ first, last }) => first <= number && number <= last));
    return inside.map(({ number, text }) => ({ path: version.path, line: number, text: `${sign}${text}` }));
  };
  return [...(await hits(file.after, file.added, '+')), ...(await hits(file.before, file.removed, '-'))];
}

/** Imports between two packages under `prefix` that did not exist before. Tests' imports do not count. */
export async function newImportEdges(change: Change, prefix: string): Promise<AreaHit[]> {
  const changed = change.files.flatMap(({ after }) => (after !== null && isPackageFile(after.path) ? after : []));
  if (changed.length === 0) return [];
  const folders = new Set(changed.map(({ path }) => posix.dirname(path)));
  const siblings = (await change.list('before')).filter(
    ({ path }) => isPackageFile(path) && folders.has(posix.dirname(path)),
  );
  const known = new Set<string>();
  for (const [path, text] of await change.read(siblings)) {
    for (const target of await importsOf(text)) known.add(`${posix.dirname(path)} ${target}`);
  }
  const modules = await change.read(
    (await change.list('after')).filter(({ path }) => posix.basename(path) === 'go.mod'),
  );
  const hits: AreaHit[] = [];
  for (const { path, text } of changed) {
    const folder = posix.dirname(path);
    const from = importPathOf(folder, modules);
    const targets = from?.startsWith(prefix) ? await importsOf(text) : [];
    for (const target of targets.filter((each) => each.startsWith(prefix) && !known.has(`${folder} ${each}`))) {
      known.add(`${folder} ${target}`);
      hits.push({ path, line: null, text: `${from} → ${target}` });
    }
  }
  return hits;
}

function isPackageFile(path: string): boolean {
  return path.endsWith('.go') && !/_test\.go$|(^|\/)(testdata|vendor)\//.test(path);
}

function outerFunctions(root: Node): Node[] {
  return root.namedChildren.flatMap((node) => {
    if (node === null) return [];
    return /^(function|method)_declaration$/.test(node.type) ? node : nodesOf(node, 'func_literal');
  });
}

/** The last identifier of `f()`, `x.f()` and `f[T]()`. The grammar reads `f[T](x)` as a conversion. */
function calledNames(node: Node): string[] {
  return nodesOf(node, 'call_expression', 'type_conversion_expression').map((call) => {
    const callee = (fieldText(call, 'function') || fieldText(call, 'type')).slice(-200);
    return /(\w+)(?:\[.*\])?\)*$/s.exec(callee)?.[1] ?? '';
  });
}

function importsOf(text: string): Promise<string[]> {
  return withSyntaxTree('go', text, (root) =>
    nodesOf(root, 'import_spec').map((spec) => fieldText(spec, 'path').slice(1, -1)),
  );
}

function importPathOf(folder: string, modules: ReadonlyMap<string, string>): string | null {
  for (let top = folder; ; top = posix.dirname(top)) {
    const [, name] = /^module\s+"?([^\s"]+)/m.exec(modules.get(posix.join(top, 'go.mod')) ?? '') ?? [];
    if (name !== undefined) return posix.join(name, posix.relative(`/${top}`, `/${folder}`));
    if (top === '.') return null;
  }
}
