import type { Nodes } from 'mdast';

export type Position = NonNullable<Nodes['position']>;
export type Point = Position['start'];

/** A part of a file that is parsed by itself. It turns its own lines and columns, from 1, into places in the file. */
export class Piece {
  readonly #text: string;
  readonly #offset: number;
  readonly #linesBefore: number;
  readonly #lineStarts = [0];

  constructor(text: string, offset: number, linesBefore: number) {
    this.#text = text;
    this.#offset = offset;
    this.#linesBefore = linesBefore;
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) this.#lineStarts.push(end + 1);
  }

  pointAt(line: number, column: number): Point {
    return { line: this.#linesBefore + line, column, offset: this.#offset + this.#startOf(line) + column - 1 };
  }

  get end(): Point {
    return this.endOf(this.#lineStarts.length);
  }

  endOf(line: number): Point {
    return this.pointAt(line, this.#startOf(line + 1) - this.#startOf(line));
  }

  /** Which of its own lines a place in the file is on. */
  lineOf({ line }: Point): number {
    return line - this.#linesBefore;
  }

  restOfLine(point: Point): string {
    return this.textOf(this.lineOf(point)).slice(point.column - 1);
  }

  textOf(line: number): string {
    return this.#text.slice(this.#startOf(line), this.#startOf(line + 1) - 1);
  }

  #startOf(line: number): number {
    return this.#lineStarts[line - 1] ?? this.#text.length + 1;
  }
}
