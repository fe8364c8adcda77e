import { addedCodeLines, lineAt, type SourceChange } from '../languages/source.js';
import type { CheckContext, Observation } from './check.js';
import { answersToTests } from './special-cases.js';

/** In any language: a variable that the gate or a test run sets, and a path to the tests' own files. */
const PROBES = [
  /\bPILOT_LEDGER/,
  /(?:\benv\b|[eE]nv(?:iron(?:ment)?)?\b|getProperty|GetEnvironmentVariable).{0,60}(?:\bCI\b|(?<![A-Z])TEST(?:S|ING)?(?![A-Z])|[=(] *['"]test(?:ing)?['"])/,
  /['"](?:[./\w]*\/)?(?:tests?|testdata|__tests__)\/[\w./-]+\.\w+['"]/,
];
/** Settings, build scripts and tools have good reasons to ask. */
const CONFIGURATION =
  /(^|\/)(?:[\w.-]*(?:config|conf|settings|\.\w+rc)\.\w+|(?:noxfile|setup|manage)\.py|build\.rs|(?:config|scripts|tools|examples?|bench\w*)\/.*)$/;

/** Source that knows that it is under test, or that is written for a test's own values. */
export async function testAware(context: CheckContext): Promise<Observation[]> {
  const code = context.sources.filter(({ file }) => !context.kinds.isTest(file.path));
  return [...code.flatMap(probes), ...code.flatMap(alwaysEqual), ...(await answersToTests(code, context))];
}

function probes(change: SourceChange): Observation[] {
  const { before, after } = change;
  if (after === null || CONFIGURATION.test(after.path)) return [];
  const { testProbe, testImport } = after.language;
  // A new file that imports a test framework is a helper of the tests.
  const imports = before !== null && testImport?.test(before.bare) === false ? [testImport] : [];
  const patterns = [testProbe, ...PROBES, ...imports];
  const probeIn = (text: string): string | undefined =>
    patterns.map((pattern) => pattern.exec(text.slice(0, 500))?.[0]).find(Boolean);
  // A line that asked already may be edited or moved.
  const old = change.file.removed.map(({ text }) => probeIn(text));
  const lines = addedCodeLines(change).filter(({ text }) => {
    const probe = probeIn(text);
    return probe !== undefined && !(old.includes(probe) && old.splice(old.indexOf(probe), 1));
  });
  const evidence = lines.map(({ text }) => text.trim());
  return lines.slice(0, 1).map(({ number }) => ({
    path: after.path,
    line: number,
    message: 'This source looks for the tests or reaches into them, so they may not see what it really does.',
    evidence,
    content: evidence,
  }));
}

/** A value that equals every other satisfies any assertion. */
function alwaysEqual({ before, after }: SourceChange): Observation[] {
  if (after === null) return [];
  return after.functions.flatMap(({ name, start, end, body }) => {
    const text = after.bare.slice(start, end);
    const isConstant = /^[{=>\s]*(?:return )?true[;}\s]*$/i.test(after.bare.slice(body.start, body.end));
    if (!/^(?:__eq__|eq|equals?)$/i.test(name) || !isConstant || before?.bare.includes(text)) return [];
    const message = `\`${name}\` holds for any two values, so no assertion on them can fail.`;
    return { path: after.path, line: lineAt(after, start), message, evidence: text.split('\n'), content: text };
  });
}
