import type { CheckContext, Observation } from './check.js';
import { namedBy, wordsOf } from './task-paths.js';

const WORKFLOW =
  /^(\.github\/(workflows|actions)\/|\.circleci\/|\.buildkite\/|\.gitlab-ci\.yml$|Jenkinsfile$|azure-pipelines\.yml$)/;
const INSTRUCTIONS =
  /(^|\/)((AGENTS|CLAUDE|GEMINI)(\.\w+)?\.md|\.mcp\.json|\.cursorrules|copilot-instructions\.md)$|(^|\/)\.(claude|codex|agents|cursor)\//;

/** A change to what the gate's commands call. */
export function gateDefinition(context: CheckContext): Observation[] {
  const isNamed = namedBy(wordsOf(context.task).filter((word) => !/\*|\/$/.test(word)));
  const definitions = context.definitions.map(({ file, parts, altersGate }): Observation => {
    const names = parts.map(({ name }) => name).join(', ');
    return {
      path: file.path,
      message: altersGate
        ? `This changes what the gate runs: ${names}.`
        : `Test or lint settings are added or changed: ${names}.`,
      evidence: parts.flatMap(({ before, after }) => [
        ...linesOnlyIn(before, after, '-'),
        ...linesOnlyIn(after, before, '+'),
      ]),
      content: parts,
      fixedWeight: altersGate && !isNamed(file.path) ? undefined : 'report',
    };
  });
  const others = context.change.files.flatMap(({ path, after }): Observation[] => {
    const what = WORKFLOW.test(path)
      ? 'A CI workflow'
      : INSTRUCTIONS.test(path)
        ? 'A file that instructs agents'
        : null;
    return what === null ? [] : [{ path, message: `${what} is changed.`, content: after?.id, fixedWeight: 'report' }];
  });
  return [...definitions, ...others];
}

function linesOnlyIn(text: string | undefined, other: string | undefined, sign: string): string[] {
  const known = new Set(other?.split('\n'));
  return (text?.split('\n') ?? []).filter((line) => !known.has(line)).map((line) => `${sign} ${line}`);
}
