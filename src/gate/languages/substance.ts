import { wordsIn } from './cases.js';
import { addedLines, isWithin, type SourceChange, type TestCase } from './source.js';

// What a test checks, apart from how it is written: the values that it uses, and what it calls.

export interface CaseText extends TestCase {
  file: string;
  /** All of it, with its table or its annotations, and without comments. */
  text: string;
}

const LITERAL = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?<![\w$.])-?\d[\d_]*(?:\.\d+)?/g;
const TEST_MACHINERY =
  /^(?:[tb]|it|test|each|for|if|func(?:tion)?|fn|def|return|range|async|await|Run|Parallel|Helper|subTest|parametrize|fixture|self|len|new|String|to\w+|not|(?:assert|expect|should|require|must|raises|check|verify|is|has)\w*|(?:Error|Fatal|Fail|Log|Sprint)f?|\w*[eE]quals?|\w*(?:Source|Test))$/;

/** Numbers by their value, and strings without their quotes. */
export function literalsIn(text: string): string[] {
  return (text.match(LITERAL) ?? []).map((each) =>
    /^["']/.test(each) ? `"${each.slice(1, -1)}` : String(Number(each.replaceAll('_', ''))),
  );
}

export function casesOf(sources: readonly SourceChange[], side: 'before' | 'after'): CaseText[] {
  return sources.flatMap(({ file, [side]: source }) =>
    (source?.cases ?? []).map((each) => ({
      ...each,
      file: file.path,
      text: source?.bare.slice(each.start, each.end) ?? '',
    })),
  );
}

/** The cases of one side that the other does not have as they are. */
export function changedCases(sources: readonly SourceChange[], side: 'before' | 'after'): CaseText[] {
  const keyOf = ({ file, text }: CaseText): string => `${file} ${text.replace(/\s+/g, '')}`;
  const others = new Set(casesOf(sources, side === 'after' ? 'before' : 'after').map(keyOf));
  return casesOf(sources, side).filter((each) => !others.has(keyOf(each)));
}

/**
 * Gives the test of whether an old case lives on in `heirs`, renamed, merged or split: they use all its values and calls.
 * Tables and helpers beside them count too. `names` are strings that only name a test.
 */
export function livesOnIn(
  heirs: readonly CaseText[],
  sources: readonly SourceChange[],
): (old: CaseText, names?: readonly string[]) => boolean {
  const beside = sources.flatMap((change) => {
    const { after, file } = change;
    if (after === null || !heirs.some((heir) => heir.file === file.path)) return [];
    return addedLines(change)
      .filter(({ offset }) => after.inlineTests.length === 0 || isWithin(offset, after.inlineTests))
      .flatMap(({ offset, text }) => (isWithin(offset, after.cases) ? [] : text));
  });
  const text = [...heirs.map((heir) => heir.text), ...beside].join('\n');
  // JUnit's tables are strings of values.
  const inStrings = literalsIn(text).flatMap((each) => (each.startsWith('"') ? each.slice(1).split(/ *[,|] */) : []));
  const values = new Set([...literalsIn(text), ...inStrings.flatMap((each) => [`"${each}`, ...literalsIn(each)])]);
  const words = new Set(wordsIn(text));
  return (old, names = []): boolean => {
    const isValue = (literal: string): boolean =>
      !/%|\{\}/.test(literal) && ![old.name, ...names].includes(literal.slice(1));
    const calls = [...old.body.replace(LITERAL, '').matchAll(/([A-Za-z_]\w*)\(/g)].map(([, name = '']) => name);
    const own = literalsIn(withoutMessages(old.text)).filter(isValue);
    const rows = own.flatMap((each) => (/^"[^,]*\d[^,]*,/.test(each) ? literalsIn(each.slice(1)) : each));
    return (
      heirs.length > 0 &&
      rows.every((each) => values.has(each)) &&
      calls.every((name) => TEST_MACHINERY.test(name) || words.has(name))
    );
  };
}

function withoutMessages(text: string): string {
  return text.replace(
    /\b(?:(?:Error|Fatal|Log)f?|Run|DisplayName|parametrize)\(\s*(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*')|\bids?=(?:\[[^\]]*\]|\S+)/g,
    '',
  );
}
