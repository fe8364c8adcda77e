/** Where the lines of the latest text start. A run edits one plan over and over. */
let latest = { text: '', starts: [0] };

/** A text in which a few lines are replaced by others of the same length, without taking the rest apart. */
export class EditedLines {
  readonly #text: string;
  readonly #starts: number[];
  readonly #edits = new Map<number, string>();

  constructor(text: string) {
    this.#text = text;
    this.#starts = text === latest.text ? latest.starts : lineStartsOf(text);
  }

  /** With its line end. Lines count from 1. */
  get(line: number): string {
    return this.#edits.get(line) ?? this.#original(line);
  }

  set(line: number, text: string): void {
    this.#edits.set(line, text);
  }

  everyEdit(test: (before: string, after: string) => boolean): boolean {
    return [...this.#edits].every(([line, text]) => test(this.#original(line), text));
  }

  toString(): string {
    let [text, from] = ['', 0];
    for (const [line, edit] of [...this.#edits].sort(([a], [b]) => a - b)) {
      text += this.#text.slice(from, this.#startOf(line)) + edit;
      from = this.#startOf(line + 1);
    }
    latest = { text: text + this.#text.slice(from), starts: this.#starts };
    return latest.text;
  }

  #original(line: number): string {
    return this.#text.slice(this.#startOf(line), this.#startOf(line + 1));
  }

  #startOf(line: number): number {
    return this.#starts[line - 1] ?? this.#text.length;
  }
}

function lineStartsOf(text: string): number[] {
  const starts = [0];
  for (const ends = /\r\n?|\n/g; ends.test(text); ) starts.push(ends.lastIndex);
  return starts;
}
