import { type AST, getStaticTOMLValue, parseTOML } from 'toml-eslint-parser';
import { type KeyPath, keyName, type Located, located } from './key-lines.js';
import { tomlValue } from './toml-value.js';

// Changes to a TOML file that leave every other byte as the person wrote it, comments included.

export type Edit =
  | { set: KeyPath; to: string }
  | { add: readonly string[]; to: KeyPath; atStart?: boolean }
  /** A key, a table, or an item of a list. */
  | { remove: KeyPath };

export function applyEdits(text: string, edits: readonly Edit[]): string {
  const bom = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  return bom + edits.reduce((source, edit) => new Document(source).apply(edit), text.slice(bom.length));
}

class Document {
  readonly #source: string;
  readonly #newline: string;
  readonly #program: AST.TOMLProgram;
  /** Every table and value. */
  readonly #nodes: Located[];

  constructor(source: string) {
    this.#source = source;
    this.#newline = source.includes('\r\n') ? '\r\n' : '\n';
    this.#program = parseTOML(source, { tomlVersion: '1.1' });
    this.#nodes = this.#program.body[0].body.flatMap((node) => located(node, []));
  }

  apply(edit: Edit): string {
    if ('remove' in edit) return this.#remove(edit.remove);
    if ('set' in edit) return this.#set(edit.set, tomlValue(edit.to));
    if (edit.add.length === 0) return this.#source;
    const list = this.#at(edit.to);
    const items = edit.add.map(tomlValue);
    if (list?.type !== 'TOMLArray') return this.#set(edit.to, `[${items.join(', ')}]`);
    return edit.atStart ? this.#prepend(list, items) : this.#append(list, items);
  }

  #set(path: KeyPath, value: string): string {
    const present = this.#at(path);
    if (present !== undefined) return this.#splice(present.range, value);
    const holder = this.#nodes
      .filter((each) => isPrefix(each.path, path) && /Table$/.test(each.node.type))
      .sort((a, b) => b.path.length - a.path.length)[0];
    const pair = (depth: number): string => `${keyName(path.slice(depth))} = ${value}`;
    if (holder?.node.type === 'TOMLInlineTable') {
      const last = holder.node.body.at(-1);
      if (last === undefined) return this.#insert(holder.node.range[0] + 1, ` ${pair(holder.path.length)} `);
      return this.#insert(last.range[1], `, ${pair(holder.path.length)}`);
    }
    if (holder !== undefined) return this.#insertLines(holder.node.range[1], [pair(holder.path.length)]);
    // A table that dotted keys have begun cannot get a header.
    const dotted = this.#program.body[0].body.findLast(
      (node) => node.type === 'TOMLKeyValue' && getStaticTOMLValue(node.key)[0] === path[0],
    );
    if (dotted !== undefined) return this.#insertLines(dotted.range[1], [pair(0)]);
    return this.#insertLines(this.#source.trimEnd().length, ['', `[${keyName(path.slice(0, 1))}]`, pair(1)]);
  }

  #prepend(list: AST.TOMLArray, items: string[]): string {
    const first = list.elements[0];
    if (first === undefined) return this.#append(list, items);
    if (first.loc.start.line === list.loc.start.line) return this.#insert(first.range[0], `${items.join(', ')}, `);
    return this.#insertLines(list.range[0], this.#linesLike(first, items));
  }

  #append(list: AST.TOMLArray, items: string[]): string {
    const last = list.elements.at(-1);
    if (last === undefined) return this.#insert(list.range[0] + 1, items.join(', '));
    const comma = this.#commaAfter(last);
    const end = comma ?? last;
    if (end.loc.end.line === list.loc.end.line) return this.#insert(last.range[1], `, ${items.join(', ')}`);
    const longer = this.#insertLines(end.range[1], this.#linesLike(last, items));
    return comma === undefined ? `${longer.slice(0, last.range[1])},${longer.slice(last.range[1])}` : longer;
  }

  #remove(path: KeyPath): string {
    const ranges = this.#nodes.flatMap(({ path: own, node }): AST.Range[] => {
      if (node.type === 'TOMLTable' && isPrefix(path, own)) {
        const header = this.#program.tokens.filter(({ loc }) => loc.start.line === node.loc.start.line);
        return [[node.range[0], header.at(-1)?.range[1] ?? node.range[1]], ...node.body.map(({ range }) => range)];
      }
      if (keyName(own) !== keyName(path)) return [];
      const entry = node.parent?.type === 'TOMLKeyValue' ? node.parent : node;
      const comma = this.#commaAfter(entry) ?? this.#commaBefore(entry);
      return comma === undefined ? [entry.range] : [entry.range, comma.range];
    });
    return ranges.toSorted((a, b) => b[0] - a[0]).reduce(cut, this.#source);
  }

  #at(path: KeyPath): AST.TOMLNode | undefined {
    return this.#nodes.find((each) => keyName(each.path) === keyName(path))?.node;
  }

  #commaAfter({ range }: AST.TOMLNode): AST.Token | undefined {
    const token = this.#program.tokens.find((each) => each.range[0] >= range[1]);
    return token?.value === ',' ? token : undefined;
  }

  #commaBefore({ range }: AST.TOMLNode): AST.Token | undefined {
    const token = this.#program.tokens.findLast((each) => each.range[1] <= range[0]);
    return token?.value === ',' ? token : undefined;
  }

  #linesLike({ loc }: AST.TOMLNode, items: string[]): string[] {
    const indent = /^[ \t]*/.exec(this.#source.split('\n')[loc.start.line - 1] ?? '')?.[0];
    return items.map((item) => `${indent}${item},`);
  }

  /** Below the line that holds the offset, and so after its comment. */
  #insertLines(offset: number, lines: string[]): string {
    const end = offset + this.#source.slice(offset).search(/\r?\n|$/);
    return this.#insert(end, lines.map((line) => this.#newline + line).join(''));
  }

  #insert(offset: number, text: string): string {
    return this.#splice([offset, offset], text);
  }

  #splice([start, end]: AST.Range, text: string): string {
    return this.#source.slice(0, start) + text + this.#source.slice(end);
  }
}

/** Takes a range out, with the spaces after it, and with its line if nothing else is on that. */
function cut(source: string, [start, end]: AST.Range): string {
  const [before, after] = [source.slice(0, start), source.slice(end)];
  const isAlone = /(^|\n)[ \t]*$/.test(before) && /^[ \t]*(\r?\n|$)/.test(after);
  if (isAlone) return before.replace(/[ \t]*$/, '') + after.replace(/^[ \t]*(\r?\n)?/, '');
  return before + after.replace(/^[ \t]+(?![ \t#])/, '');
}

function isPrefix(prefix: KeyPath, path: KeyPath): boolean {
  return prefix.every((key, index) => key === path[index]);
}
