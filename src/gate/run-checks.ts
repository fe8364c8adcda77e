import type { GateConfig } from '../config/config.js';
import { type CheckName, checkNameSchema, type GateFinding, type Weight } from '../core/format/findings.js';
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
import { testAware } from './checks/test-aware.js';
import { testRemoved } from './checks/test-removed.js';
import { unfinished } from './checks/unfinished.js';
import { unsafePath } from './checks/unsafe-path.js';
import { definitionChanges } from './definitions/changes.js';
import { reachOf } from './definitions/reach.js';
import { fileKinds } from './file-kinds.js';
import { readSources } from './languages/source.js';
import { findLeaks, secretMask } from './secrets.js';

/** Each check, with the weight of its findings unless `[gate.policy]` gives another. Those with null are made in `exam/`. */
function checksFor({ sizeFactor }: GateConfig): Record<CheckName, [Check | null, Weight]> {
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
    test_bent: [null, 'review'],
    test_lost: [null, 'review'],
    test_aware: [testAware, 'review'],
    unfinished: [unfinished, 'review'],
  };
}

const FINDINGS_PER_CHECK = 30;
const EVIDENCE_LINES = 8;
const OUTPUT_LINES = 25;

export interface CheckResults {
  findings: GateFinding[];
  /** What the checks read, for those that judge by running. */
  context: CheckContext;
}

/** Reads a task's whole diff. Nothing in it is run. */
export async function runChecks(input: CheckInput): Promise<CheckResults> {
  const { change, config } = input;
  const kinds = fileKinds(config.gate);
  const sources = await readSources(change, kinds);
  const leaks = await findLeaks(change, input.secrets);
  const definitions = await definitionChanges(change, await reachOf(change, input.commands), kinds);
  const context: CheckContext = { ...input, kinds, sources, leaks, definitions };
  const findings: GateFinding[] = [];
  for (const check of checkNameSchema.options)
    findings.push(...findingsOf(check, (await checksFor(config.gate)[check][0]?.(context)) ?? [], context));
  return { findings, context };
}

export function findingsOf(
  check: CheckName,
  observations: readonly Observation[],
  { config, leaks }: CheckContext,
): GateFinding[] {
  const mask = secretMask(leaks);
  const [, weight] = checksFor(config.gate)[check];
  return capped(observations).map((observation) => {
    const {
      message,
      content,
      path = null,
      line = null,
      area = null,
      justification,
      evidence = [],
      output = [],
    } = observation;
    const more = evidence.length > EVIDENCE_LINES ? [`and ${evidence.length - EVIDENCE_LINES} more`] : [];
    return {
      id: digest([check, path, content], 6),
      check,
      weight: observation.fixedWeight ?? config.gate.policy[check] ?? weight,
      path,
      line,
      message: oneLine(message, 500),
      evidence: [...evidence.slice(0, EVIDENCE_LINES), ...more, ...output.slice(0, OUTPUT_LINES)].map((text) =>
        oneLine(mask(text), 200),
      ),
      justification: justification ? oneLine(mask(justification), 1000) : null,
      area,
    };
  });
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
