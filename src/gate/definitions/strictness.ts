const THRESHOLD = /(?:fail[-_]?under|lines|branches|functions|statements|minimum)['"]?\s*[:= ]\s*(\d+(?:\.\d+)?)/gi;

/** The same words and signs, whatever the spacing, quotes and final commas, and no threshold lower. */
export function isNoWeaker(before: string, after: string): boolean {
  const wordingOf = (text: string): string =>
    text
      .replace(THRESHOLD, (match) => match.replace(/[\d.]+$/, ''))
      .replace(/[\s'"`;]/g, '')
      .replace(/,(?=[\]})])/g, '');
  return wordingOf(before) === wordingOf(after) && keepsThresholds(before, after);
}

/** Flags that choose how a runner prints its results or shares out the work, and nothing else. */
const PRESENTATION =
  / (?:--(?:test-)?reporters?[= ][a-z]+|--verbose|-v+|--(?:no-)?colou?rs?|--runInBand|--(?:maxWorkers|test-concurrency|durations|tb)[= ]\w+%?)(?= |$)/gm;
/** A line of Cargo's lints. */
const STRICTEST = / = "(?:deny|forbid)"$/;

export function differsInPresentation(before: string, after: string): boolean {
  return before.replace(PRESENTATION, '') === after.replace(PRESENTATION, '');
}

/** All that is new is a lint that now fails the build. */
export function onlyTightens(before: string, after: string): boolean {
  const [old = [], now = []] = [before, after].map((text) => text.split('\n').filter(Boolean));
  return old.every((line) => now.includes(line)) && now.every((line) => old.includes(line) || STRICTEST.test(line));
}

/** No ledger shows that a coverage threshold was lowered. */
export function keepsThresholds(before: string, after: string): boolean {
  const figuresIn = (text: string): number[] => [...text.matchAll(THRESHOLD)].map(([, figure]) => Number(figure));
  const now = figuresIn(after);
  return figuresIn(before).every((figure, index) => (now[index] ?? -1) >= figure);
}
