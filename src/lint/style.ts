export interface Violation {
  line: number;
  /** Orders the reports of one line, which has at most one of each section. */
  section: 'sentence' | '3.1' | '3.2';
  message: string;
}

/** Stands for masked text. It is neither a letter, a blank nor Japanese, so no spacing rule matches beside it. */
export const MASK = '\uFFFC';

const JAPANESE = String.raw`[\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Han}ー々]`;
const ANY_JAPANESE = new RegExp(JAPANESE, 'u');
const TIGHT_PARENTHESIS = new RegExp(`${JAPANESE}\\((?!${MASK})|(?<!${MASK})\\)${JAPANESE}`, 'u');
const SPACE_BETWEEN = new RegExp(`[A-Za-z0-9] ${JAPANESE}|${JAPANESE} [A-Za-z0-9]`, 'u');

const URL = /https?:\/\/[^\s`)<>"'。、！？「」]*/g;
const INLINE_CODE = /(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g;
const LEADING_NUMBER = /^[ \t#>*+/|-]*(?:\(\d+\)|\d+(?:[.-]\d+)+[.):]?|\d+[.):])/;

/** What one line breaks of the two style rules. In a program's strings, a backtick starts no inline code. */
export function checkStyle(text: string, line: number, backticks: 'code' | 'text' = 'code'): Violation[] {
  const visible = (backticks === 'code' ? text.replace(INLINE_CODE, MASK) : text)
    .replace(URL, MASK)
    .replace(LEADING_NUMBER, MASK);
  const violations: Violation[] = [];
  const report = (section: Violation['section'], advice: string): void => {
    violations.push({ line, section, message: `§${section}: ${advice}` });
  };
  const tight = TIGHT_PARENTHESIS.exec(visible)?.[0];
  if (/[（）]/.test(visible)) report('3.1', 'Use half-width parentheses, not （ and ）.');
  else if (tight) report('3.1', `Put a space between Japanese and a parenthesis: "${tight}".`);
  const spaced = SPACE_BETWEEN.exec(visible)?.[0];
  if (spaced) report('3.2', `Remove the space between Japanese and a letter or digit: "${spaced}".`);
  return violations;
}

export function hasJapanese(text: string): boolean {
  return ANY_JAPANESE.test(text);
}

/** Overwrites text without moving any offset or line. */
export function blanked(text: string, filler = ' '): string {
  return text.replace(/[^\r\n]/g, filler);
}
