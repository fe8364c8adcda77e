import type { Comment, Forge } from './forges/forge.js';

/** Who may give agents work: the person, whoever can write to the repository, and those in `publish.trusted`. */
export class Trust {
  /** What others wrote, which no agent gets. */
  readonly passedOver: Comment[] = [];
  readonly #forge: Forge;
  readonly #verdicts: Map<string, Promise<boolean>>;
  #user: Promise<string> | undefined;

  constructor(forge: Forge, trusted: readonly string[]) {
    this.#forge = forge;
    this.#verdicts = new Map(trusted.map((login) => [login.replace(/^@/, '').toLowerCase(), Promise.resolve(true)]));
  }

  /** The trusted comments, less the lines in which they quote one that is not. `context` holds all that they could quote. */
  async sift(comments: readonly Comment[], context: readonly Comment[] = comments): Promise<Comment[]> {
    const trusted = new Set<Comment>();
    for (const comment of new Set([...comments, ...context]))
      if (await this.trusts(comment.author)) trusted.add(comment);
    this.passedOver.push(...comments.filter((each) => !trusted.has(each) && each.body.trim() !== ''));
    const strange = context
      .filter((each) => !trusted.has(each))
      .map(({ body }) => wordsOf(body))
      .join(' ');
    const isQuote = (line: string): boolean => /^\s*>/.test(line) && strange.includes(wordsOf(line));
    return comments
      .filter((each) => trusted.has(each))
      .map((each) => ({
        ...each,
        body: each.body
          .split(/\r?\n/)
          .filter((line) => !isQuote(line))
          .join('\n')
          .trim(),
      }));
  }

  trusts(login: string): Promise<boolean> {
    const ask = async (): Promise<boolean> => {
      this.#user ??= this.#forge.user();
      return login === (await this.#user) || this.#forge.canWrite(login);
    };
    const verdict = this.#verdicts.get(login.toLowerCase()) ?? ask();
    this.#verdicts.set(login.toLowerCase(), verdict);
    return verdict;
  }
}

/** A quotation may lose its markup. */
function wordsOf(text: string): string {
  return text.match(/[\p{L}\p{N}]+/gu)?.join(' ') ?? '';
}
