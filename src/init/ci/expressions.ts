import { asTable, type Table } from '../../config/unchecked.js';

/** A value of a GitHub expression. Undefined is one that only a real run knows. */
type Value = string | boolean | undefined;

/** Fills in each `${{ ... }}` whose value is known. */
export function interpolate(text: string, context: Table): string {
  return text.replace(/\$\{\{(.*?)\}\}/gs, (whole, source) => String(evaluate(source, context) ?? whole));
}

/** Whether a job or step with this `if` runs for an ordinary change. It does unless that is known to be false. */
export function mayRun(condition: unknown, context: Table): boolean {
  const value = evaluate(String(condition ?? true).replace(/\$\{\{|\}\}/g, ''), context);
  return value !== false && value !== '';
}

function evaluate(source: string, context: Table): Value {
  const text = source.trim();
  const alternatives = split(text, '||');
  if (alternatives.length > 1) {
    const values = alternatives.map((each) => evaluate(each, context));
    const decisive = values.findIndex((value) => value === undefined || value);
    return values.at(decisive);
  }
  const conditions = split(text, '&&');
  if (conditions.length > 1) {
    const values = conditions.map((each) => evaluate(each, context));
    return (
      values.find((value) => value === false || value === '') ??
      (values.includes(undefined) ? undefined : values.at(-1))
    );
  }
  for (const operator of ['==', '!=']) {
    const sides = split(text, operator);
    if (sides.length === 2) return compare(sides, context, (a, b) => (a === b) === (operator === '=='));
  }
  if (text.startsWith('!')) {
    const value = evaluate(text.slice(1), context);
    return value === undefined ? undefined : !value;
  }
  const [, name, inner] = /^(\w*)\((.*)\)$/s.exec(text) ?? [];
  return inner === undefined ? atom(text, context) : call(name ?? '', inner, context);
}

function call(name: string, inner: string, context: Table): Value {
  if (name === '') return evaluate(inner, context);
  if (name === 'failure' || name === 'cancelled') return false;
  if (name === 'startsWith') return compare(split(inner, ','), context, (a, b) => a.startsWith(b));
  if (name === 'contains') return compare(split(inner, ','), context, (a, b) => a.includes(b));
  return undefined;
}

function compare(sides: string[], context: Table, holds: (a: string, b: string) => boolean): Value {
  const [a, b] = sides.map((side) => evaluate(side, context));
  return a === undefined || b === undefined ? undefined : holds(String(a).toLowerCase(), String(b).toLowerCase());
}

function atom(text: string, context: Table): Value {
  if (/^('.*'|[\d.]+)$/s.test(text)) return text.replace(/^'|'$/g, '');
  if (text === 'true' || text === 'false') return text === 'true';
  const value = text.split('.').reduce<unknown>((table, key) => asTable(table)[key], context);
  if (value === undefined || value === null) return /^matrix\.[\w.-]+$/.test(text) && context.matrix ? '' : undefined;
  return typeof value === 'boolean' ? value : typeof value === 'object' ? undefined : String(value);
}

/** Splits at an operator that is outside quotes and brackets. */
function split(text: string, operator: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const token of text.match(/'[^']*'|\|\||&&|[=!]=|./gs) ?? []) {
    depth += Number(token === '(') - Number(token === ')');
    if (token === operator && depth === 0) parts.push('');
    else parts[parts.length - 1] += token;
  }
  return parts;
}
