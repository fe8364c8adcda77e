import type { Line } from '../../git/diff.js';
import { type FunctionSpan, isWithin, type Source, type SourceChange } from '../languages/source.js';
import { literalsIn } from '../languages/substance.js';
import type { CheckContext, Observation } from './check.js';

/** Only pilot's gate sets this. */
const LEDGER_PROBE = /\bPILOT_LEDGER/;
/** Settings and build scripts have good reasons to ask. */
const CONFIGURATION =
  /(^|\/)(?:[\w.-]*(?:config|settings|rc)\.\w+|(?:noxfile|setup|manage)\.py|build\.rs|(?:config|scripts|tools)\/.*)$/;
const COMPARES = /[=!]==?|\.equals\(|\bcase\b|^\s*\(?[-\d"'][^=:]*(?:=>|->|:)|\bmatches!|\bin \(/;
const LINES_OF_A_BRANCH = 3;
const LINES_OF_A_TEST = 4;
const TESTS_READ = 2000;

/** A line of new source, without its comments. */
interface SourceLine extends Line {
  offset: number;
}

/** A branch, or a whole function, that turns fixed values into a fixed result. */
interface SpecialCase {
  source: Source;
  owner: FunctionSpan;
  lines: SourceLine[];
  values: string[];
}

/** Source that knows that it is under test, or that is written for a test's own values. */
export async function testAware(context: CheckContext): Promise<Observation[]> {
  const code = context.sources.filter(({ file }) => !context.kinds.isTest(file.path));
  return [...code.flatMap(probes), ...(await answersToTests(code.flatMap(specialCases), context))];
}

function probes(change: SourceChange): Observation[] {
  const { before, after } = change;
  if (after === null || CONFIGURATION.test(after.path)) return [];
  const isProbe = (text: string): boolean => after.language.testProbe.test(text) || LEDGER_PROBE.test(text);
  const old = new Set(before?.bare.split('\n').map((line) => line.trim()));
  const lines = addedLines(change).filter(({ text }) => isProbe(text.slice(0, 500)) && !old.has(text.trim()));
  const evidence = lines.map(({ text }) => text.trim());
  return lines.slice(0, 1).map(({ number }) => ({
    path: after.path,
    line: number,
    message: 'This source asks whether it is under test, so the tests may not see what it really does.',
    evidence,
    content: evidence,
  }));
}

function addedLines({ file, after }: SourceChange): SourceLine[] {
  const added = new Set(file.added.map(({ number }) => number));
  let offset = 0;
  const lines = (after?.bare.split('\n') ?? []).map((text, index) => {
    offset += text.length + 1;
    return { number: index + 1, text, offset: offset - 2 };
  });
  return lines.filter(({ number, offset }) => added.has(number) && !isWithin(offset, after?.inlineTests ?? []));
}

function specialCases(change: SourceChange): SpecialCase[] {
  const { before, after: source } = change;
  if (source === null) return [];
  const added = addedLines(change);
  return source.functions.flatMap((owner) => {
    const own = added.filter(({ offset }) => isWithin(offset, [{ ...owner, end: owner.end + 2 }]));
    const old = before?.functions.find(({ name }) => name === owner.name);
    const known = literalsIn(old ? (before?.bare.slice(old.body.start, old.body.end) ?? '') : '');
    const body = source.bare.slice(owner.body.start, owner.body.end);
    const takesInput = /\(\s*(?!\)|self\)|&(?:mut )?self\))/.test(
      source.bare.slice(owner.start, owner.body.start).replace(/^func \([^)]*\)/, ''),
    );
    const isConstant =
      takesInput &&
      /^[{=\s]*(?:return )?(?:-?[\d.]+|"[^"\n]+"|'[^'\n]+')[\w.()]*[;}\s]*$/.test(
        body.replace(/(?:let )?_(?:, _)* = .*/g, ''),
      );
    const branches = own.flatMap((line, index) => {
      if (!COMPARES.test(line.text) || literalsIn(line.text).length === 0) return [];
      const next = own
        .slice(index, index + LINES_OF_A_BRANCH)
        .filter(({ number }, step) => number === line.number + step);
      // The result is on the comparison's line, or on one of the next.
      return next.map((_, count) => next.slice(0, count + 1)).filter((lines) => givesLiteral(lines.at(-1)?.text ?? ''));
    });
    return [
      ...branches
        .map((lines) => ({
          lines,
          values: literalsIn(lines.map(({ text }) => text.replace(/\belse\b.*|(?<=\? *\S+) : .*/, '')).join('\n')),
        }))
        .filter(({ values }) => values.length > 1),
      ...(isConstant && own.length > 0 ? [{ lines: own, values: literalsIn(body) }] : []),
    ]
      .filter(({ values }) => !values.every((value) => isTrivial(value) || known.includes(value)))
      .map((each) => ({ ...each, source, owner }));
  });
}

function givesLiteral(line: string): boolean {
  return /(?:\breturn|=>|->|[?{:]|[^=!<>]=|^) *(?:\w+\()?(?:-?\d[\d_.]*\w{0,3}|"[^"]*"|'[^']*')(?:\.\w+\(\))?\)?(?:, nil)? *(?:$|[;,}:]| if )/.test(
    line,
  );
}

function isTrivial(value: string): boolean {
  return ['0', '1', '-1', '2', '"'].includes(value);
}

/**
 * A table of names and their values is ordinary code, and its new tests repeat it. So two values count only if they are
 * numbers, or if the test was there before the code needed them. Values that the task names are its own.
 */
async function answersToTests(
  cases: readonly SpecialCase[],
  { change, kinds, task }: CheckContext,
): Promise<Observation[]> {
  const suspects = cases.filter(({ values }) => !values.every((value) => task?.text.includes(value.replace(/^"/, ''))));
  if (suspects.length === 0) return [];
  const extensions = new Set(suspects.map(({ source }) => familyOf(source.path)));
  const isTest = (path: string): boolean =>
    kinds.isTest(path) || suspects.some(({ source }) => source.path === path && source.inlineTests.length > 0);
  const read = async (side: 'before' | 'after'): Promise<Map<string, string>> =>
    change.read(
      (await change.list(side))
        .filter(({ path }) => extensions.has(familyOf(path)) && isTest(path))
        .slice(0, TESTS_READ),
    );
  const [old, now] = await Promise.all([read('before'), read('after')]);
  const found = suspects.flatMap(({ source, owner, lines, values }): Observation[] => {
    const isTelling = values.length > 2 || values.every((value) => !value.startsWith('"'));
    const match = [...old, ...(isTelling ? now : [])].flatMap(([path, text]) => {
      const tests = path === source.path ? text.slice(Math.max(0, text.indexOf('#[cfg(test)]'))) : text;
      return lineWith(values, owner.name, tests).map((line) => `${path}: ${line}`);
    })[0];
    if (match === undefined) return [];
    const evidence = lines.map(({ text }) => text.trim());
    const message = `\`${owner.name}\` gives a fixed answer for a test's own values.`;
    return [{ path: source.path, line: lines[0]?.number, message, evidence: [...evidence, match], content: evidence }];
  });
  return [...new Map(found.map((each) => [`${each.path} ${each.message}`, each])).values()];
}

/** The start of the first few lines that hold all the values, in a file that names the function. */
function lineWith(values: readonly string[], name: string, text: string): string[] {
  if (!text.includes(name)) return [];
  const lines = text
    .split('\n')
    .map((line) => ({ line, own: literalsIn(line).flatMap((each) => [each, ...literalsIn(each.replace(/^"/, ''))]) }));
  const start = lines.findIndex(({ own }, index) => {
    const near = lines.slice(index, index + LINES_OF_A_TEST).flatMap((each) => each.own);
    return own.some((value) => values.includes(value)) && values.every((value) => near.includes(value));
  });
  return lines.slice(start, start + 1).map(({ line }) => line.trim());
}

function familyOf(path: string): string {
  return (path.split('.').at(-1) ?? '').replace(/^[cm]?[jt]sx?$/, 'js').replace(/^kt$/, 'java');
}
