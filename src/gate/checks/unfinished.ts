import { assertsNothing, wordsIn } from '../languages/cases.js';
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
    ...idleAnswers(context),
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

/** The task asks for a function by name, and the new one takes input only to ignore it or to hand it back. */
function idleAnswers({ sources, kinds, task }: CheckContext): Observation[] {
  const asked = new Set(wordsIn(task?.text ?? ''));
  const told = wordsIn(task?.text.match(/(?<=\b(?:returns?|gives?|always) )\W?\w+/gi)?.join(' ') ?? '');
  const code = sources.filter(({ file }) => !kinds.isTest(file.path));
  const old = new Set(code.flatMap(({ before }) => before?.functions.map(({ name }) => name) ?? []));
  return code.flatMap(({ after }) => {
    if (after === null) return [];
    return after.functions.flatMap((span) => {
      const { name, start, end } = span;
      if (!asked.has(name) || old.has(name) || isWithin(start, after.inlineTests)) return [];
      if (!ignoresInput(span, after, told) || isPlaceholder(span, after) || isOverridden(span, after, sources))
        return [];
      const message = `The task asks for \`${name}\`, which does nothing with its input.`;
      const evidence = after.text.slice(start, end).split('\n');
      return { path: after.path, line: lineAt(after, start), message, evidence, content: evidence };
    });
  });
}

/** `told` are the words that the task says are to be returned, which excuse a fixed answer. */
function ignoresInput(span: FunctionSpan, source: Source, told: readonly string[]): boolean {
  const head = source.bare.slice(span.start, span.body.start);
  const parameters = wordsIn(/\(([^)]*)/.exec(head.slice(head.indexOf(span.name) + 1))?.[1] ?? '');
  const inputs = parameters.filter((word) => !['self', 'mut', 'cls'].includes(word));
  const statements = statementsOf(span, source);
  const answer = statements.replace(/^return |(?:, nil)?;?$/g, '');
  const isFixed = HOLLOW.test(statements) || /^(?:-?[\d.]+|"[^"\n$]*"|'[^'\n]*')$/.test(answer);
  const isTold = wordsIn(answer).some((word) => told.includes(word));
  const isHook = /@Override|override /.test(head) || ABSTRACT.test(contextOf(source.bare, span.start));
  return inputs.length > 0 && !isHook && (inputs.includes(answer) || (isFixed && !isTold));
}

function statementsOf({ body }: FunctionSpan, { bare }: Source): string {
  return (
    bare
      .slice(body.start, body.end)
      .replace(/^\s*(?:\{|=>?)|\}\s*$/g, '')
      .replace(/^\s*("{3}|'{3})[\s\S]*?\1/, '')
      // These only quiet a compiler about unused parameters.
      .replace(/^(?:\s*(?:(?:let )?_(?:, _)* = [^;\n]+|void \w+);?)+/, '')
      .trim()
  );
}

function isPlaceholder(span: FunctionSpan, source: Source): boolean {
  const [{ start, end, body }, { text, bare, language, comments }] = [span, source];
  const statements = statementsOf(span, source);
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
      after?.functions.some((each) => each !== method && each.name === method.name && !isPlaceholder(each, after)),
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
