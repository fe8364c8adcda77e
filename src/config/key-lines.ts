import { type AST, getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser';

export type KeyPath = readonly PropertyKey[];

/** Finds the line of a key or, for a key that is not written, of the closest table around it. */
export function lineFinder(source: string): (path: KeyPath) => number | undefined {
  const lines = new Map<string, number>();
  const mark = (path: KeyPath, node: AST.TOMLNode): void => {
    for (const name of enclosingNames(path)) if (!lines.has(name)) lines.set(name, node.loc.start.line);
  };
  const visit = (node: AST.TOMLNode, path: KeyPath): void => {
    mark(node.type === 'TOMLTable' ? node.resolvedKey : path, node);
    if (node.type === 'TOMLTable') for (const entry of node.body) visit(entry, node.resolvedKey);
    if (node.type === 'TOMLInlineTable') for (const entry of node.body) visit(entry, path);
    if (node.type === 'TOMLKeyValue') visit(node.value, [...path, ...getStaticTOMLValue(node.key)]);
    if (node.type === 'TOMLArray') for (const [index, item] of node.elements.entries()) visit(item, [...path, index]);
  };
  for (const node of topLevelNodes(source)) visit(node, []);
  return (path) =>
    enclosingNames(path)
      .map((name) => lines.get(name))
      .findLast((line) => line !== undefined);
}

/** Such as `protected[0].paths` or `gate.commands."*"`. */
export function keyName(path: KeyPath): string {
  const parts = path.map((key) => {
    if (typeof key !== 'string') return `[${String(key)}]`;
    return `.${/^[\w-]+$/.test(key) ? key : JSON.stringify(key)}`;
  });
  return parts.join('').replace(/^\./, '');
}

function enclosingNames(path: KeyPath): string[] {
  return path.map((_, index) => keyName(path.slice(0, index + 1)));
}

function topLevelNodes(source: string): AST.TOMLNode[] {
  try {
    return parseTOML(source, { tomlVersion: '1.1' }).body[0].body;
  } catch (error) {
    // Where the two parsers disagree, the problems are still worth reporting without their lines.
    if (error instanceof ParseError) return [];
    throw error;
  }
}
