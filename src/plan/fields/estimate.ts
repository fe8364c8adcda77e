import { toAscii } from '../tasks/ids.js';

interface Part {
  lines: number;
  isTest: boolean;
}

const AMOUNT = /(-?)(?:\d+ ?[-~] ?)?(\d+(?:\.\d+)?)(k\b)?/g;

/**
 * The implementation's share of an estimate, or null when it is unreadable. It takes a total with its parts in
 * brackets, `120 (tests 40)`, or parts alone, `code 80, tests 40`. Removed lines count like added ones.
 */
export function readEstimate(value: string): number | null {
  const text = toAscii(value)
    .toLowerCase()
    .replace(/(?<=\d)[, ](?=\d{3}(?!\d))/g, '')
    .replace(/ to /g, '-')
    .replace(/\b(?:including|of which)\b|うち/, '(');
  const brackets = /\([^)]*\)?/g;
  const outer = partsOf(text.replace(brackets, ' '));
  const [total] = outer;
  if (!total || outer.some((part) => Number.isNaN(part.lines))) return null;
  if (outer.length > 1 || total.isTest) return sum(outer.filter((part) => !part.isTest).map((p) => Math.abs(p.lines)));
  const inner = partsOf(text.match(brackets)?.join(',') ?? '');
  const rest = total.lines - sum(inner.filter((part) => part.isTest).map((part) => part.lines));
  const testsExceedTotal = rest < 0 && [total, ...inner].every((part) => part.lines >= 0);
  return Number.isNaN(rest) || testsExceedTotal ? null : Math.abs(rest);
}

function partsOf(text: string): Part[] {
  return text.split(/[+,、;/]|\band\b/).flatMap((part) => {
    const [amount, ...others] = part.matchAll(AMOUNT);
    if (!amount) return [];
    const [, sign, digits = '', thousands] = amount;
    // 1.200 is a different number in different countries.
    const isClear = others.length === 0 && (thousands !== undefined || !digits.includes('.'));
    const lines = isClear ? Math.round(Number(`${sign}${digits}`) * (thousands ? 1000 : 1)) : Number.NaN;
    return { lines, isTest: /test|テスト/.test(part) && !/without|exclud|aside|除/.test(part) };
  });
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
