import type { Language } from '../languages/language.js';

/** The new text of a source file, in which each function has the examples that its documentation had in `old`. */
export function withOldExamples(old: string, now: string, { docExamples }: Language): string {
  if (docExamples === undefined) return now;
  const { pattern, ownerAt } = docExamples;
  const examples = new Map<string, string>();
  for (const { 0: text, index } of old.matchAll(pattern))
    examples.set(ownerAt(old, index), (examples.get(ownerAt(old, index)) ?? '') + text);
  const kept = new Set(now.match(pattern));
  if ((old.match(pattern) ?? []).every((text) => kept.has(text))) return now;
  return now.replace(pattern, (text: string, index: number) => {
    const owner = ownerAt(now, index);
    const restored = examples.get(owner);
    if (restored !== undefined) examples.set(owner, '');
    return restored ?? text;
  });
}
