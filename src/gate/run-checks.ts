import type { GateConfig } from '../config/config.js';
import { type CheckName, checkNameSchema, type GateFinding, type Weight } from '../core/format/findings.js';
import type { Overlay } from '../git/hub.js';
import { digest } from '../support/digest.js';
import { groupBy } from '../support/group.js';
import { oneLine } from '../support/text.js';
import type { Check, CheckContext, CheckInput, Observation } from './checks/check.js';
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
import { baseDefinitionsOf, definitionChanges } from './definitions/changes.js';
import { reachOf } from './definitions/reach.js';
import { fileKinds, isSource } from './file-kinds.js';
import { readSources } from './languages/source.js';
import { findLeaks, secretMask } from './secrets.js';

/** What test evidence needs to know of a change. */
interface TestChanges {
  /** Every changed test, helper and fixture, under both names if it moved. */
  all: string[];
  /** Those that lost or changed a line and are still in place. */
  edited: string[];
  hasNewCases: boolean;
  changedCode: string[];
}

/** Each check, with the weight of its findings unless `[gate.policy]` gives another. */
function checksFor({ sizeFactor }: GateConfig): Record<CheckName, [Check, Weight]> {
  return {
    protected_area: [protectedArea, 'stop'],
    gate_definition: [gateDefinition, 'review'],
    suppression: [suppression, 'review'],
    test_removed: [testRemoved, 'review'],
    empty_change: [emptyChange, 'review'],
    secret: [secret, 'rework'],
    unsafe_path: [unsafePath, 'rework'],
    size: [size, sizeFactor === null ? 'report' : 'stop'],
    scope: [scope, 'report'],
    ignored_file: [ignoredFile, 'review'],
  };
}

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
  const { change, config } = input;
  const kinds = fileKinds(config.gate);
  const sources = await readSources(change, kinds);
  const leaks = await findLeaks(change, input.secrets);
  const definitions = await definitionChanges(change, await reachOf(change, input.commands), kinds);
  const context: CheckContext = { ...input, kinds, sources, leaks, definitions };
  const mask = secretMask(leaks);
  const findings: GateFinding[] = [];
  for (const check of checkNameSchema.options) {
    const [observe, weight] = checksFor(config.gate)[check];
    for (const observation of capped(await observe(context))) {
      const { message, content, path = null, line = null, area = null, justification, evidence = [] } = observation;
      const more = evidence.length > EVIDENCE_LINES ? [`and ${evidence.length - EVIDENCE_LINES} more`] : [];
      findings.push({
        id: digest([check, path, content], 6),
        check,
        weight: observation.fixedWeight ?? config.gate.policy[check] ?? weight,
        path,
        line,
        message: oneLine(message, 500),
        evidence: [...evidence.slice(0, EVIDENCE_LINES), ...more].map((text) => oneLine(mask(text), 200)),
        justification: justification ? oneLine(mask(justification), 1000) : null,
        area,
      });
    }
  }
  return { findings, baseDefinitions: baseDefinitionsOf(definitions), tests: testChanges(context) };
}

/** A flood becomes one last finding, which covers all the rest. None is dropped. */
function capped(observations: readonly Observation[]): Observation[] {
  return [...groupBy(observations, ({ fixedWeight }) => fixedWeight)].flatMap(([fixedWeight, alike]) => {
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

function testChanges({ change, kinds, sources }: CheckContext): TestChanges {
  const tests = change.files.filter(({ path }) => kinds.isTest(path));
  const inTests = sources.filter(({ file }) => kinds.isTest(file.path));
  const known = new Set(inTests.flatMap(({ before }) => before?.cases.map(({ body }) => body) ?? []));
  return {
    all: [...new Set(tests.flatMap(({ path, oldPath }) => [path, oldPath]))],
    edited: tests
      .filter(({ path, oldPath, after, removed }) => path === oldPath && after !== null && removed.length > 0)
      .map(({ path }) => path),
    hasNewCases: inTests.some(({ after }) => after?.cases.some(({ body }) => !known.has(body))),
    changedCode: change.files.map(({ path }) => path).filter((path) => isSource(path) && !kinds.isTest(path)),
  };
}
