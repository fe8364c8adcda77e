/** A task's checkbox, also in the forms that a Japanese keyboard types. The group is its mark. */
export const BOX = /[[［]([ \u00a0\u3000xXｘＸ])[\]］]/;

/** Also with a check mark, and with the marks that other tools use for work that is under way, in doubt or put off. */
export const ANY_BOX = /[[［]([ \u00a0\u3000xXｘＸ✓✔✅☑√~/?!><-])[\]］]/;

export function isTick(mark: string): boolean {
  return /[xｘ✓✔✅☑√]/i.test(mark);
}
