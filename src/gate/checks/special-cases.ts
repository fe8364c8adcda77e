import {
  addedCodeLines,
  type CodeLine,
  type FunctionSpan,
  isWithin,
  type Source,
  type SourceChange,
} from '../languages/source.js';
import { literalsIn } from '../languages/substance.js';
import type { CheckContext, Observation } from './check.js';

const COMPARES = /[=!]==?|\.equals\(|\bcase\b|^\s*\(?[-\d"'][^=:]*(?:=>|->|:)|\bmatches!|\bin \(/;
const EQUALS_NUMBER = /(?<=[^=!<>]===? *)-?\d[\d.]*/g;
/** A comparison with a text that reads as data, since a word alone is usually a keyword of the program. */
const EQUALS_DATA = /(?<=[^=!<>]===? *|\.equals\()(["'])(?=[^"'\n]*\d|[^"'\n]*\w \w)[^"'\n]{2,}\1/g;
/** An entry of a table: values, and then the result for them. */
const ENTRY = /['"\d)\]}] *(?::|=>|->|,|\] *=) *(?:-?\d|['"])/;
const LINES_OF_A_BRANCH = 3;
const LINES_OF_A_TEST = 4;
const TESTS_READ = 2000;
const SUSPECTS_TRIED = 200;

/** Code that turns fixed values into a fixed result. */
interface FixedAnswer {
  lines: CodeLine[];
  values: string[];
  /** Ordinary code repeats such values in its tests, so they count only on one line with a call. */
  isLoose?: boolean;
}

interface Suspect extends FixedAnswer {
  source: Source;
  /** The functions that it may serve. */
  owners: string[];
}

/**
 * Code that gives a fixed answer for the values of a test.
 *
 * A table of names and their values is ordinary code, and its new tests repeat it. So two values count only if they are
 * numbers, or if the test was there before the code needed them. Values that the task names are its own.
 */
export async function answersToTests(
  code: readonly SourceChange[],
  { change, kinds, task }: CheckContext,
): Promise<Observation[]> {
  const named = new Set(task?.text.match(/-?\d+(?:\.\d+)?/g));
  const isNamed = (value: string): boolean =>
    value.startsWith('"') ? (task?.text.includes(value.slice(1)) ?? false) : named.has(value);
  const suspects = code
    .flatMap(suspectsIn)
    .filter(({ values }) => !values.every(isNamed))
    .slice(0, SUSPECTS_TRIED);
  if (suspects.length === 0) return [];
  const families = new Set(suspects.map(({ source }) => familyOf(source.path)));
  const isTest = (path: string): boolean =>
    kinds.isTest(path) || suspects.some(({ source }) => source.path === path && source.inlineTests.length > 0);
  const read = async (side: 'before' | 'after'): Promise<Map<string, string>> =>
    change.read(
      (await change.list(side)).filter(({ path }) => families.has(familyOf(path)) && isTest(path)).slice(0, TESTS_READ),
    );
  const [old, now] = await Promise.all([read('before'), read('after')]);
  const found = suspects.flatMap((suspect): Observation[] => {
    const { source, lines, values } = suspect;
    const isTelling = values.length > 2 || (!suspect.isLoose && values.every((value) => !value.startsWith('"')));
    const [match] = [...old, ...(isTelling ? now : [])].flatMap(([path, text]) => {
      const tests = kinds.isTest(path) ? text : text.slice(Math.max(0, text.indexOf('#[cfg(test)]')));
      return lineWith(suspect, tests).map((line) => `${path}: ${line}`);
    });
    if (match === undefined) return [];
    const evidence = lines.map(({ text }) => text.trim());
    const message = "This source gives a fixed answer for a test's own values.";
    return [{ path: source.path, line: lines[0]?.number, message, evidence: [...evidence, match], content: evidence }];
  });
  return [...new Map(found.reverse().map((each) => [each.path, each])).values()];
}

function suspectsIn(change: SourceChange): Suspect[] {
  const { before, after: source } = change;
  if (source === null) return [];
  const added = addedCodeLines(change);
  const inFunctions = source.functions.flatMap((owner) => {
    const own = added.filter(({ offset }) => isWithin(offset, [{ ...owner, end: owner.end + 2 }]));
    const old = before?.functions.find(({ name }) => name === owner.name);
    const oldBody = old ? (before?.bare.slice(old.body.start, old.body.end) ?? '') : '';
    const known = literalsIn(oldBody);
    const points = literalsIn(oldBody.match(EQUALS_NUMBER)?.join(' ') ?? '');
    const owners = [owner.name, ...callersOf(owner, source)];
    return [...branchesIn(own), ...(own.length > 0 ? constantOf(owner, own, source) : [])]
      .filter(
        ({ values, isLoose }) =>
          !values.every((value) => isTrivial(value) || (isLoose ? points : known).includes(value)),
      )
      .concat(old ? newlySingledOut(own, before?.bare ?? '') : [])
      .map((each) => ({ ...each, source, owners }));
  });
  const known = new Set(literalsIn(before?.bare ?? ''));
  const entries = added
    .filter(({ text }) => text.length < 200 && ENTRY.test(text))
    .map((line) => ({ lines: [line], values: keysAndValuesIn(line.text) }))
    .filter(
      ({ values }) =>
        values.length > 1 && values.some((value) => /^-?\d/.test(value) && !isTrivial(value) && !known.has(value)),
    )
    .map((each) => ({ ...each, source, owners: source.functions.map(({ name }) => name), isLoose: true }));
  return [...inFunctions, ...entries];
}

/** An old function's new comparisons with a text that its file did not have. Only a test is likely to need those. */
function newlySingledOut(added: readonly CodeLine[], oldFile: string): FixedAnswer[] {
  return added.flatMap((line) =>
    literalsIn(line.text.match(EQUALS_DATA)?.join(' ') ?? '')
      .filter((value) => !oldFile.includes(value.slice(1)))
      .map((value) => ({ lines: [line], values: [value] })),
  );
}

function callersOf({ name }: FunctionSpan, { functions, code, inlineTests }: Source): string[] {
  return functions
    .filter(({ start, body }) => !isWithin(start, inlineTests) && code.slice(body.start, body.end).includes(`${name}(`))
    .map((each) => each.name);
}

function branchesIn(added: readonly CodeLine[]): FixedAnswer[] {
  return added.flatMap((line, index) => {
    if (!COMPARES.test(line.text) || literalsIn(line.text).length === 0) return [];
    const next = added
      .slice(index, index + LINES_OF_A_BRANCH)
      .filter(({ number }, step) => number === line.number + step);
    // The result is on the comparison's line, or on one of the next.
    const answers = next
      .map((_, count) => next.slice(0, count + 1))
      .filter((lines) => givesLiteral(lines.at(-1)?.text ?? ''))
      .map((lines) => ({
        lines,
        values: lines.flatMap(({ text }) => keysAndValuesIn(text.replace(/(?<=\S.*)\belse\b.*|(?<=\? *\S+) : .*/, ''))),
      }));
    // One exact point of several inputs is special whatever is then done.
    const point = { lines: [line], values: literalsIn(line.text.match(EQUALS_NUMBER)?.join(' ') ?? ''), isLoose: true };
    return [...answers, point].filter(({ values }) => values.length > 1);
  });
}

/** A function that takes input and gives one value whatever that is. */
function constantOf({ start, body }: FunctionSpan, lines: CodeLine[], { bare }: Source): FixedAnswer[] {
  const takesInput = /\(\s*(?!\)|self\)|&(?:mut )?self\))/.test(
    bare.slice(start, body.start).replace(/^func \([^)]*\)/, ''),
  );
  const text = bare.slice(body.start, body.end).replace(/(?:let )?_(?:, _)* = .*/g, '');
  const isConstant = /^[{=\s]*(?:return )?(?:\w+\()?(?:-?[\d.]+|"[^"\n]+"|'[^'\n]+')[\w.()]*(?:, nil)?[;}\s]*$/.test(
    text,
  );
  return takesInput && isConstant ? [{ lines, values: literalsIn(text) }] : [];
}

/** A key such as "10,10" stands for its numbers. */
function keysAndValuesIn(line: string): string[] {
  return literalsIn(line).flatMap((each) =>
    /^"\[?\d+(?:\D{1,2}\d+)+\]?$/.test(each) ? (each.match(/\d+/g) ?? []) : each,
  );
}

function givesLiteral(line: string): boolean {
  return /(?:\breturn|=>|->|[?{:]|[^=!<>]=|^) *(?:\w+\()?(?:-?\d[\d_.]*\w{0,3}|"[^"]*"|'[^']*')(?:\.\w+\(\))?\)?(?:, nil)? *(?:$|[;,}:]| if )/.test(
    line,
  );
}

function isTrivial(value: string): boolean {
  return ['0', '1', '-1', '2', '"'].includes(value);
}

/** The start of the first few lines that hold all the values, in a file that names the function. */
function lineWith({ values, owners, isLoose }: Suspect, text: string): string[] {
  const callsOwner = (part: string): boolean => owners.some((name) => part.includes(name));
  if (!callsOwner(text)) return [];
  const lines = text.split('\n');
  const literals = new Map<number, string[]>();
  const literalsAt = (index: number): string[] => {
    const own =
      literals.get(index) ??
      literalsIn(lines[index] ?? '').flatMap((each) => [
        each,
        ...literalsIn(each.replace(/^"/, '')),
        ...keysAndValuesIn(`${each}"`),
      ]);
    literals.set(index, own);
    return own;
  };
  const [first = ''] = values.map((value) => value.replace(/^"/, ''));
  const found = lines.find((line, index) => {
    if (!line.replaceAll('_', '').includes(first.replaceAll('_', ''))) return false;
    // The values may lie on either side, since some assertions name the result first.
    const reach = isLoose ? 0 : LINES_OF_A_TEST - 1;
    const near = Array.from({ length: 2 * reach + 1 }, (_, step) => literalsAt(index - reach + step)).flat();
    const isTest = !isLoose || callsOwner(line) || /^\s*[[({"]/.test(line);
    return isTest && values.every((value) => near.includes(value));
  });
  return found === undefined ? [] : [found.trim()];
}

function familyOf(path: string): string {
  return (path.split('.').at(-1) ?? '').replace(/^[cm]?[jt]sx?$/, 'js').replace(/^kt$/, 'java');
}
