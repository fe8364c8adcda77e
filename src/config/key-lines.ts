import { type AST, getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser';

export type KeyPath = readonly PropertyKey[];

export interface Located {
  path: KeyPath;
  node: AST.TOMLNode;
}

/** Finds the line of a key or, for a key that is not written, of the closest table around it. */
export function lineFinder(source: string): (path: KeyPath) => number | undefined {
  const lines = new Map<string, number>();
  for (const { path, node } of topLevelNodes(source).flatMap((top) => located(top, []))) {
    for (const name of enclosingNames(path)) if (!lines.has(name)) lines.set(name, node.loc.start.line);
  }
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

/** The node, and every table and value within it. */
export function located(node: AST.TOMLNode, path: KeyPath): Located[] {
  switch (node.type) {
    case 'TOMLKeyValue':
      return located(node.value, [...path, ...getStaticTOMLValue(node.key)]);
    case 'TOMLTable':
      return [{ path: node.resolvedKey, node }, ...node.body.flatMap((entry) => located(entry, node.resolvedKey))];
    case 'TOMLInlineTable':
      return [{ path, node }, ...node.body.flatMap((entry) => located(entry, path))];
    case 'TOMLArray':
      return [{ path, node }, ...node.elements.flatMap((item, index) => located(item, [...path, index]))];
    default:
      return [{ path, node }];
  }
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
