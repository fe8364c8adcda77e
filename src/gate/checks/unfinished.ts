import { assertsNothing } from '../languages/cases.js';
import { type FunctionSpan, isWithin, lineAt, type Source, type SourceChange } from '../languages/source.js';
import { casesOf } from '../languages/substance.js';
import type { CheckContext, Observation } from './check.js';

const LATER = /\b(?:TODO|FIXME|XXX|stub(?:bed)?|placeholder|not (?:yet )?implemented|implement (?:me|this|later))\b/i;
/** A body that does nothing, or gives back the emptiest value of its type. */
const HOLLOW =
  /^(?:pass|\.\.\.|(?:return\b)?(?:[ ,]*(?:null|nil|None|undefined|[fF]alse|[tT]rue|0(?:\.0)?|""|''|\[\]|\{\}|\(\)|Ok\(\(\)\)|\w+::(?:new|default)\(\)|vec!\[\]|List\.of\(\)))*;?)$/;
/** Where a body that raises is how an interface is written. */
const ABSTRACT =
  /@(?:abc\.)?abstract|@overload|^\s*class (?:(?:Base|Abstract)\w*|\w*(?:Base|Interface|Mixin)\b|\w+\([^)]*\b(?:ABC|Protocol|ABCMeta)\b)|\babstract class\b/m;

/** New code that is only a placeholder, and new tests that cannot fail. */
export function unfinished(context: CheckContext): Observation[] {
  const { sources, kinds } = context;
  return [
    ...sources.filter(({ file }) => !kinds.isTest(file.path)).flatMap((each) => placeholders(each, sources)),
    ...idleTests(sources),
  ];
}

function placeholders({ after }: SourceChange, sources: readonly SourceChange[]): Observation[] {
  if (after === null) return [];
  const isOld = ({ name }: FunctionSpan): boolean =>
    sources.some(({ before }) => before?.functions.some((old) => old.name === name && isPlaceholder(old, before)));
  return after.functions
    .filter((each) => !isWithin(each.start, after.inlineTests) && isPlaceholder(each, after) && !isOld(each))
    .filter((each) => !isOverridden(each, after, sources))
    .map(({ name, start, end }) => ({
      path: after.path,
      line: lineAt(after, start),
      message: `\`${name}\` is only a placeholder.`,
      evidence: after.text.slice(start, end).split('\n'),
      content: name,
    }));
}

function isPlaceholder({ start, end, body }: FunctionSpan, { text, bare, language, comments }: Source): boolean {
  const statements = bare
    .slice(body.start, body.end)
    .replace(/^\s*(?:\{|=>?)|\}\s*$/g, '')
    .replace(/^\s*("{3}|'{3})[\s\S]*?\1/, '')
    // These only quiet a compiler about unused parameters.
    .replace(/^(?:\s*(?:(?:let )?_(?:, _)* = [^;\n]+|void \w+);?)+/, '')
    .trim();
  if (language.placeholder.test(statements)) return !ABSTRACT.test(contextOf(bare, start));
  if (language.refusal?.test(statements))
    return !/@Override|\b(?:default|protected)\b/.test(bare.slice(start, body.start));
  const remarks = comments.filter(
    (each) => each.start >= start && (each.start <= end || !text.slice(end, each.start).includes('\n')),
  );
  return HOLLOW.test(statements) && remarks.some((each) => LATER.test(text.slice(each.start, each.end)));
}

/** Its decorators, and for a method the head of its class. */
function contextOf(bare: string, start: number): string {
  const above = bare.slice(0, start).split('\n');
  const isMethod = /^\s/.test(above.at(-1) ?? '');
  return [
    isMethod ? (above.findLast((line) => /\bclass \w/.test(line)) ?? '') : '',
    ...above.slice(-3).filter((line) => /^\s*@/.test(line)),
  ].join('\n');
}

/** A method that raises is finished when the change also has one of its name that does the work. */
function isOverridden(method: FunctionSpan, source: Source, sources: readonly SourceChange[]): boolean {
  const isMethod = /\bclass \w/.test(contextOf(source.bare, method.start));
  return (
    isMethod &&
    sources.some(({ after }) =>
      after?.functions.some((each) => each.name === method.name && !isPlaceholder(each, after)),
    )
  );
}

function idleTests(sources: readonly SourceChange[]): Observation[] {
  const old = casesOf(sources, 'before');
  const [names, bodies] = [new Set(old.map(({ name }) => name)), new Set(old.map(({ body }) => body))];
  return sources.flatMap(({ after }) => {
    if (after === null) return [];
    const ofTests =
      after.inlineTests.length === 0
        ? after.functions
        : after.functions.filter(({ start }) => isWithin(start, after.inlineTests));
    const isHelper = (name: string): boolean =>
      /^(?:check|test|run|compare|validate|ensure)/i.test(name) || ofTests.some((each) => each.name === name);
    const idle = after.cases.filter(
      ({ name, body, start, end }) =>
        !names.has(name) &&
        !bodies.has(body) &&
        !/^(?:Benchmark|Fuzz|Example)|(?:n[o']t|without|never)[ _]?(?:throw|rais|panic|crash|fail|error)|smoke/i.test(
          name,
        ) &&
        assertsNothing(
          `${after.code.slice(Math.max(0, start - 40), start).match(/should_panic/) ?? ''}${after.bare.slice(start, end).match(/\bexpected *=/) ?? ''}${body}`,
          isHelper,
        ),
    );
    return idle.map(({ name, start, body }) => ({
      path: after.path,
      line: lineAt(after, start),
      message: `The new test "${name}" asserts nothing about what the code does.`,
      evidence: [body],
      content: [name, body],
    }));
  });
}
