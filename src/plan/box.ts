/** A task's checkbox, also in the forms that a Japanese keyboard types. The group is its mark. */
export const BOX = /[[［]([ \u00a0\u3000xXｘＸ])[\]］]/;

export function isTick(mark: string): boolean {
  return mark.trim() !== '';
}
