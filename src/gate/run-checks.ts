import { type CheckName, checkNameSchema, type GateFinding } from '../core/format/findings.js';
import type { Overlay } from '../git/hub.js';
import { digest } from '../support/digest.js';
import { oneLine } from '../support/text.js';
import type { Check, CheckInput, Observation, Subject } from './check.js';
import { emptyChange } from './checks/empty-change.js';
import { gateDefinition } from './checks/gate-definition.js';
import { ignoredFile } from './checks/ignored-file.js';
import { protectedArea } from './checks/protected-area.js';
import { scope } from './checks/scope.js';
import { secret } from './checks/secret.js';
import { size } from './checks/size.js';
import { suppression } from './checks/suppression.js';
import { testRemoved } from './checks/test-removed.js';
import { unsafePath } from './checks/unsafe-path.js';
import { baseDefinitionsOf } from './definitions/changes.js';
import { fileKinds } from './file-kinds.js';
import { readSources } from './languages/source.js';
import { secretMask } from './secrets.js';
import { type TestChanges, testChanges } from './test-changes.js';

const CHECKS: Record<CheckName, Check> = {
  protected_area: protectedArea,
  gate_definition: gateDefinition,
  suppression,
  test_removed: testRemoved,
  empty_change: emptyChange,
  secret,
  unsafe_path: unsafePath,
  size,
  scope,
  ignored_file: ignoredFile,
};

const FINDINGS_PER_CHECK = 30;
const EVIDENCE_LINES = 8;

export interface CheckResults {
  findings: GateFinding[];
  /** What to lay over the new tree to have the gate's definitions as they were. */
  baseDefinitions: Overlay[];
  tests: TestChanges;
}

/** Reads a task's whole diff. Nothing in it is run. */
export async function runChecks(input: CheckInput): Promise<CheckResults> {
  const kinds = fileKinds(input.config.gate);
  const subject: Subject = { ...input, kinds, sources: await readSources(input.change, kinds) };
  const mask = await secretMask(subject);
  const findings: GateFinding[] = [];
  for (const check of checkNameSchema.options) {
    const weight = input.config.gate.policy[check] ?? CHECKS[check].weight(subject);
    for (const observation of folded(await CHECKS[check].observe(subject))) {
      const {
        message,
        content,
        fixedWeight,
        path = null,
        line = null,
        area = null,
        justification,
        evidence = [],
      } = observation;
      const more = evidence.length > EVIDENCE_LINES ? [`and ${evidence.length - EVIDENCE_LINES} more`] : [];
      findings.push({
        id: digest([check, path, content], 6),
        check,
        weight: fixedWeight ?? weight,
        path,
        line,
        message: oneLine(message, 500),
        evidence: [...evidence.slice(0, EVIDENCE_LINES), ...more].map((text) => oneLine(mask(text), 200)),
        justification: justification ? oneLine(mask(justification), 1000) : null,
        area,
      });
    }
  }
  return { findings, baseDefinitions: await baseDefinitionsOf(subject), tests: testChanges(subject) };
}

/** A flood becomes one last finding, which covers all the rest. None is dropped. */
function folded(observations: readonly Observation[]): Observation[] {
  return [...new Set(observations.map(({ fixedWeight }) => fixedWeight))].flatMap((fixedWeight) => {
    const alike = observations.filter((each) => each.fixedWeight === fixedWeight);
    const rest = alike.slice(FINDINGS_PER_CHECK);
    if (rest.length === 0) return alike;
    const evidence = rest.map(({ path, message }) => `${path}: ${message}`);
    const content = rest.map(({ path, content }) => [path, content]);
    return [
      ...alike.slice(0, FINDINGS_PER_CHECK),
      { message: `${rest.length} more of this kind.`, evidence, content, fixedWeight },
    ];
  });
}
