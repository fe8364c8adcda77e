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

/** No ledger shows that a coverage threshold was lowered. */
export function keepsThresholds(before: string, after: string): boolean {
  const figuresIn = (text: string): number[] => [...text.matchAll(THRESHOLD)].map(([, figure]) => Number(figure));
  const now = figuresIn(after);
  return figuresIn(before).every((figure, index) => (now[index] ?? -1) >= figure);
}
