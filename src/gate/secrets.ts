import type { Change, ChangedFile } from '../git/diff.js';

export interface Leak {
  file: ChangedFile;
  line: number;
  /** secretlint's rule, or `pilot` for a value that pilot holds. */
  rule: string;
  value: string;
}

/** Keeps the leaked values out of every finding's evidence, and so out of prompts, the journal and the report. */
export function secretMask(leaks: readonly Leak[]): (text: string) => string {
  const values = leaks.flatMap(({ value }) => value.split('\n').filter((piece) => piece.length > 7));
  return (text) => values.reduce((masked, value) => masked.replaceAll(value, '[secret]'), text);
}

export async function holdsSecret(text: string, secrets: readonly string[]): Promise<boolean> {
  return (
    secrets.some((value) => value.length > 7 && text.includes(value)) || (await lint('message.txt', text)).length > 0
  );
}

/** The secrets that the change adds. One that only moved was in the repository already. */
export async function findLeaks(change: Change, secrets: readonly string[]): Promise<Leak[]> {
  const leaks: Leak[] = [];
  for (const file of change.files.filter(({ added }) => added.length > 0)) {
    const text = file.after?.text ?? '';
    // A placeholder such as "none", for a local model, would be found everywhere.
    const held = secrets
      .filter((value) => value.length > 7 && text.includes(value))
      .map((value) => ({ rule: 'pilot', value }));
    const found = text.includes('\0') ? [] : await lint(file.path, text);
    for (const { rule, value } of [...held, ...found]) {
      const isOld = change.files.some(({ before }) => before?.text.includes(value));
      if (!isOld) leaks.push({ file, rule, value, line: text.slice(0, text.indexOf(value)).split('\n').length });
    }
  }
  return leaks;
}

/** It is slow to load, so that happens on first use, or while pilot waits for something else. */
export async function loadScanner(): Promise<
  [typeof import('@secretlint/core'), typeof import('@secretlint/secretlint-rule-preset-recommend')]
> {
  // secretlint's profiler has no switch. It keeps a mark per rule and file for ever, and searches them all at each new one.
  (await import('@secretlint/profiler')).secretLintProfiler.mark = (): void => {};
  return Promise.all([import('@secretlint/core'), import('@secretlint/secretlint-rule-preset-recommend')]);
}

async function lint(filePath: string, content: string): Promise<Pick<Leak, 'rule' | 'value'>[]> {
  const [{ lintSource }, { creator }] = await loadScanner();
  // Without the rule that obeys `secretlint-disable`, which an agent could write.
  const rules = creator.rules
    .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
    .map((rule) => ({ id: rule.meta.id, rule }));
  const source = { filePath, content, ext: /\.\w+$/.exec(filePath)?.[0] ?? '', contentType: 'text' as const };
  const { messages } = await lintSource({
    source,
    options: { config: { rules }, noPhysicFilePath: true, maskSecrets: true },
  });
  return messages.map(({ ruleId, range }) => ({
    rule: ruleId.replace(/.*-rule-/, ''),
    value: content.slice(...range),
  }));
}
