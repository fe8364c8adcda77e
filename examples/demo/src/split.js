/** Equal parts. The first people pay the cents that are left over. */
export function splitEvenly(cents, people) {
  if (people < 1) throw new RangeError('Name at least one person');
  const each = Math.floor(cents / people);
  return Array.from({ length: people }, (_, index) => each + (index < cents % people ? 1 : 0));
}
