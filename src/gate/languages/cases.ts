import { groupBy } from '../../support/group.js';
import type { TestCase } from './source.js';

export interface PlacedCase extends TestCase {
  file: string;
}

interface Matching {
  kept: [before: PlacedCase, after: PlacedCase][];
  lost: PlacedCase[];
}

/** How much of its wording a renamed and edited test must share with the old one. */
const MIN_SIMILARITY = 0.6;
/** Comparing every lost test with every new one is quadratic, so it ends somewhere. */
const MAX_COMPARISONS = 250_000;

/** Finds each old test among the new ones: where it was, moved, renamed, or renamed and edited. */
export function matchCases(before: readonly PlacedCase[], after: readonly PlacedCase[]): Matching {
  const kept: Matching['kept'] = [];
  let lost = [...before];
  let fresh = [...after];
  const keys: ((test: PlacedCase) => string)[] = [
    ({ file, name, body }): string => `${file}\n${name}\n${body}`,
    ({ body }): string => wordsIn(body).join(' '),
    ({ file, name }): string => `${file}\n${name}`,
    ({ name }): string => name,
  ];
  for (const keyOf of keys) {
    const candidates = groupBy(fresh, keyOf);
    lost = lost.filter((old) => {
      const match = candidates.get(keyOf(old))?.shift();
      if (match !== undefined) kept.push([old, match]);
      return match === undefined;
    });
    fresh = [...candidates.values()].flat();
  }
  if (lost.length * fresh.length > MAX_COMPARISONS) return { kept, lost };

  const candidates = new Map(fresh.map((test) => [test, vocabularyOf(test)]));
  lost = lost.filter((old) => {
    const words = vocabularyOf(old);
    const [match] = [...candidates].find(([, others]) => similarity(words, others) >= MIN_SIMILARITY) ?? [];
    if (match === undefined) return true;
    kept.push([old, match]);
    return !candidates.delete(match);
  });
  return { kept, lost };
}

const ASSERTION =
  /assert|expect|should|must|require\.|\b(raises|warns|deprecated_call)\b|\bvar _ |\bdone\)|\b(t|tb|b)\.(Error|Fatal|Fail)|refute|panic|verify|unwrap|snapshot|\bt\.(is|not|true|false|throws|deep)|\bfail\(|\?;/i;
const EMPTY_ASSERTION =
  /\bassert(?:\.ok|!|True|_true|\.isTrue)? ?\(? ?(?:true|1)\b(?! ?[-+*=<>!])\)?|\bexpect\((true|1)\)\.to\w* ?(?:be|eq)?(?:\(\1?\)| \1)|\bassert\w*[.!]?\w*\((true|1), ?\2\)/gi;

/** An assertion whose failure is caught and dropped, or one behind a condition that never holds. */
const SWALLOWED_ASSERTION =
  /(?:assert|expect)[^{}]{0,400}\} ?catch ?(?:\(\w*\))? ?\{ ?\}|assert.{0,400}\bexcept(?: (?:AssertionError|Exception|BaseException))?: pass\b|\bif ?\(?false\)?(?:[ :{]|(?<=\)))/i;

/** The test returns before it starts, swallows its assertions, or has lost its assertions without handing them to a helper. */
export function isEmptied(before: string, after: string): boolean {
  if (before === after) return false;
  const returnsAtOnce = (body: string): boolean =>
    /^(\{ ?)?(if \(?true\)?:? \{? ?)?(return|next)(;| ?\}?$| (?!(await )?[\w.]+\(.*\)[; }]*$))/i.test(body);
  if (returnsAtOnce(after) && !returnsAtOnce(before)) return true;
  if (SWALLOWED_ASSERTION.test(after) && !SWALLOWED_ASSERTION.test(before)) return true;
  const rest = after.replace(EMPTY_ASSERTION, '');
  const known = new Set(wordsIn(before));
  const callsSomethingNew = [...rest.matchAll(/\b([A-Za-z_]\w{0,80})!?\(/g)].some(([, name = '']) => !known.has(name));
  return ASSERTION.test(before.replace(EMPTY_ASSERTION, '')) && !ASSERTION.test(rest) && !callsSomethingNew;
}

/** An assertion that a name exists or can be called, which holds whatever the code does. */
const IDLE_ASSERTION =
  /\bassert(?:True)?[ (]+(?:callable|hasattr)\([^()]*\)\)?|\b(?:expect|assert\.\w+)\( ?typeof [\w.]+[,)][^;]{0,40}?['"]function['"]\)|\bexpect\([\w.]+\)\.(?:toBeDefined\(\)|toBeInstanceOf\(Function\)|toBeTypeOf\(['"]function['"]\))|\bassert\b[^:;]{0,120}? or True\b/g;

/** It holds no assertion that could fail, and calls no `helper` that may hold one. */
export function assertsNothing(body: string, isHelper: (name: string) => boolean): boolean {
  // A name that the test has set holds a result, and that this is defined says something.
  const rest = body.replace(EMPTY_ASSERTION, '').replace(IDLE_ASSERTION, (match) => {
    const [, name] = /^expect\((\w+)/.exec(match) ?? [];
    return name !== undefined && new RegExp(String.raw`\b${name} =`).test(body) ? match : '';
  });
  return (
    !ASSERTION.test(rest) &&
    ![...rest.matchAll(/([A-Za-z_]\w*)!?\((t\b)?/g)].some(([, name = '', t]) => t || isHelper(name))
  );
}

export function wordsIn(text: string): string[] {
  return text.match(/[\p{L}\p{N}_$]+/gu) ?? [];
}

function vocabularyOf({ name, body }: PlacedCase): Set<string> {
  return new Set(wordsIn(`${name} ${body}`));
}

function similarity(one: ReadonlySet<string>, other: ReadonlySet<string>): number {
  const shared = [...one].filter((word) => other.has(word)).length;
  return shared / Math.max(one.size, other.size, 1);
}
