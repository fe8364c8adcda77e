import type { TestCase } from '../languages/source.js';
import type { TestResult } from '../ledger/ledger.js';

/** The parts of a runner's name for a test: its groups, its own name and its subtests, without a row's values. */
export function partsOf({ name }: TestResult): string[] {
  return [name, ...name.split(' > ')].flatMap((each) => [each, ...each.replace(/[[(].*/, '').split(/::|\//)]);
}

export function ownNameOf({ name }: TestResult): string {
  return name.split(/ > |::(?![^[]*\])/).at(-1) ?? name;
}

/** Whether the result is of this case, or of one of its rows. */
export function isResultOf({ name }: Pick<TestCase, 'name'>): (result: TestResult) => boolean {
  const pieces = name.split(/%[a-z#]|\$\{[^}]*\}|\$[\w.]+/).map((piece) => escapeRegExp(piece).replaceAll(' ', '[ _]'));
  const pattern = new RegExp(`^${pieces.join('.*?')}$`);
  return (result): boolean => partsOf(result).some((part) => pattern.test(part));
}

export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}
