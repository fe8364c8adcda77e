import { SaxesParser } from 'saxes';
import { swallow } from '../../support/debug.js';

// The parts of Maven's and Gradle's builds that decide what is tested and checked. Dependencies and versions are not.

export const POM = /(^|\/)pom\.xml$/;
export const GRADLE_BUILD = /\.gradle(\.kts)?$/;

const CHECKERS = /surefire|failsafe|jacoco|checkstyle|pmd|spotbugs|spotless|enforcer|detekt|ktlint/;
const SWITCHES =
  /^(?:skip\w*|test|groups|excludedGroups|test(?:FailureIgnore|SourceDirectory)|maven\.test\..*|.*\.skip|surefire\..*|.*\.fail\w+)$/;
const GRADLE_BLOCK =
  /(?:^|[\s.(<"'])(?:test|Test|check|sourceSets|jacoco\w*|checkstyle|pmd|spotbugs|detekt|ktlint)\b[^\n{]{0,80}\{|^.*(?:\btest\b.{0,40}\.(?:enabled|onlyIf|ignoreFailures|exclude)|excludedTaskNames).*/gm;

/** A build's settings as text. Those of the test runner are apart, since the ledger can judge a change to them. */
export type JvmSettings = [tests: string, others: string];

/** One line for each such setting, with its path. */
export function mavenSettings(text: string): JvmSettings {
  const lines: string[] = [];
  const surefire: string[] = [];
  const path: string[] = [];
  let plugin: string[] = [];
  const parser = new SaxesParser();
  parser.on('error', swallow);
  parser.on('opentag', ({ name }) => path.push(name));
  parser.on('text', (value) => {
    const [name = '', start] = [path.at(-1), path.indexOf('plugin')];
    if (value.trim() === '') return;
    if (start === -1 && SWITCHES.test(name)) lines.push(`${name} = ${value.trim()}`);
    const isVersion = name === 'version' || name === 'groupId' || path.includes('dependencies');
    if (start !== -1 && !isVersion) plugin.push(`${path.slice(start + 1).join('.')} = ${value.trim()}`);
  });
  parser.on('closetag', () => {
    if (path.pop() !== 'plugin') return;
    const id = plugin.find((line) => line.startsWith('artifactId')) ?? '';
    // Maven runs Surefire whether or not it is named.
    if (
      CHECKERS.test(id)
        ? plugin.length > 1 || !id.includes('surefire')
        : plugin.some((line) => /skip|testExclude/i.test(line))
    )
      (id.includes('surefire') ? surefire : lines).push(...plugin);
    plugin = [];
  });
  parser.write(text).close();
  return [surefire.join('\n'), lines.join('\n')];
}

export function gradleSettings(text: string): JvmSettings {
  const blocks = [...text.matchAll(GRADLE_BLOCK)].map(({ 0: head, index }) =>
    (head.endsWith('{') ? blockAt(text, index) : head).trim(),
  );
  const isOfTests = (block: string): boolean => /^\W?[tT]est\b.*\{/.test(block) && !/finalizedBy|dependsOn/.test(block);
  return [blocks.filter(isOfTests).join('\n'), blocks.filter((block) => !isOfTests(block)).join('\n')];
}

function blockAt(text: string, start: number): string {
  let depth = 0;
  for (const { 0: brace, index } of text.slice(start).matchAll(/[{}]/g)) {
    depth += brace === '{' ? 1 : -1;
    if (depth === 0) return text.slice(start, start + index + 1);
  }
  return text.slice(start);
}
