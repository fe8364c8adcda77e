import { getNodeValue, type Node, type ParseError, parseTree } from 'jsonc-parser';
import type { z } from 'zod';
import { InputError } from '../../support/errors.js';
import { checkJsonLimits } from '../limits.js';

export type Path = (string | number)[];

/** A JSON plan, with the place of each value in its text. */
export class JsonDocument {
  readonly value: unknown;
  readonly #text: string;
  readonly #file: string;
  readonly #root: Node | undefined;
  readonly #lineStarts: number[];

  /** Throws an InputError unless the text is JSON. Comments and trailing commas pass. */
  constructor(text: string, file: string) {
    checkJsonLimits(text, file);
    this.#text = text;
    this.#file = file;
    this.#lineStarts = [0];
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) this.#lineStarts.push(end + 1);
    const errors: ParseError[] = [];
    // A space in the BOM's place keeps every offset.
    this.#root = parseTree(text.replace(/^\uFEFF/, ' '), errors, { allowTrailingComma: true });
    if (errors[0] !== undefined || this.#root === undefined) {
      const fix = 'Check the commas, quotes and brackets here.';
      throw new InputError([{ file, line: this.#lineAt(errors[0]?.offset ?? 0), message: 'This is not JSON.', fix }]);
    }
    this.value = getNodeValue(this.#root);
  }

  /** The value at `path`, or an InputError that names each part that does not fit the schema. */
  read<T>(path: Path, schema: z.ZodType<T>, fix: string): T {
    const node = this.#nodeAt(path);
    const { data, error } = schema.safeParse(node && path.reduce((value, step) => Object(value)[step], this.value));
    if (error === undefined) return data;
    throw new InputError(
      error.issues.slice(0, 50).map((issue) => {
        const key = [...path, ...issue.path].join('.') || undefined;
        return { file: this.#file, key, message: `${issue.message}.`, fix };
      }),
    );
  }

  /** The line of an object's id, or else of its opening brace. */
  lineOf(path: Path): number {
    return this.#lineAt((this.#nodeAt([...path, 'id']) ?? this.#nodeAt(path))?.offset ?? 0);
  }

  /** The text with these values replaced and no other byte changed. A value that is not there is not added. */
  withValues(changes: readonly [Path, unknown][]): string {
    const edits = changes.flatMap(([path, value]) => {
      const node = this.#nodeAt(path);
      return node ? [{ node, value }] : [];
    });
    let [edited, from] = ['', 0];
    for (const { node, value } of edits.sort((a, b) => a.node.offset - b.node.offset)) {
      edited += this.#text.slice(from, node.offset) + JSON.stringify(value);
      from = node.offset + node.length;
    }
    return edited + this.#text.slice(from);
  }

  /** The text with values after the last one of an array, laid out as that one is. */
  withAppended(path: Path, values: readonly unknown[]): string {
    const last = this.#nodeAt(path)?.children?.at(-1);
    if (last === undefined) return this.#text;
    const leadOf = ({ offset }: Node): string => {
      const before = this.#text.slice(0, offset);
      return /\r?\n[ \t]*$/.exec(before.slice(before.trimEnd().length))?.[0] ?? '';
    };
    const lead = leadOf(last);
    const step = lead === '' ? '' : leadOf(last.children?.[0] ?? last).slice(lead.length);
    const added = values.map((value) => `,${lead}${JSON.stringify(value, null, step).replaceAll('\n', lead)}`);
    const end = last.offset + last.length;
    return this.#text.slice(0, end) + added.join('') + this.#text.slice(end);
  }

  /** Of a repeated key the last counts, as it does for `value`. */
  #nodeAt(path: Path): Node | undefined {
    return path.reduce<Node | undefined>((node, step) => {
      if (typeof step === 'number') return node?.type === 'array' ? node.children?.[step] : undefined;
      return node?.children?.findLast(({ type, children }) => type === 'property' && children?.[0]?.value === step)
        ?.children?.[1];
    }, this.#root);
  }

  #lineAt(offset: number): number {
    let [low, high] = [0, this.#lineStarts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#lineStarts[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** A version of a plan that can no longer be read is left as it is. Reading it as the plan says what is wrong. */
export function editJson(text: string, edit: (json: JsonDocument) => string): string {
  try {
    return edit(new JsonDocument(text, ''));
  } catch (error) {
    if (error instanceof InputError) return text;
    throw error;
  }
}
