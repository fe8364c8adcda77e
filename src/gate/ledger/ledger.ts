import { z } from 'zod';

export const testResultSchema = z.object({
  /** The file, class or package, as the runner names it. Empty where it names none. */
  suite: z.string(),
  /** With the names of its groups and its row, where the runner gives those. */
  name: z.string(),
  passed: z.boolean(),
});
export type TestResult = z.infer<typeof testResultSchema>;

/** The tests that one command really ran. Skipped ones are not among them. Empty when its runner told of none. */
export type Ledger = TestResult[];

export function idOf({ suite, name }: TestResult): string {
  return suite === '' ? name : `${suite}: ${name}`;
}

export function passedIn(ledger: Ledger): TestResult[] {
  return ledger.filter(({ passed }) => passed);
}

/** The tests of `some` that `others` lacks. Two tests may have one name, so each stands for one only. */
export function without(some: Ledger, others: Ledger): TestResult[] {
  const counts = new Map<string, number>();
  for (const id of others.map(idOf)) counts.set(id, (counts.get(id) ?? 0) + 1);
  return some.filter((test) => {
    const count = counts.get(idOf(test)) ?? 0;
    counts.set(idOf(test), count - 1);
    return count <= 0;
  });
}
