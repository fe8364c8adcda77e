import type { PlanTask } from '../../core/format/tasks.js';
import type { Notes } from '../problems/notes.js';
import { readEstimate } from './estimate.js';
import { type Field, type FieldName, saysNone } from './labels.js';
import { readProtectedAreas } from './protected-areas.js';

type FieldValues = Pick<PlanTask, 'protectedAreas' | 'expectedLines' | 'forPerson' | 'verify'>;

const PERSON = /\b(?:human|person|user|owner|manual|me)\b|^人|人間|ユーザ|手動/i;
const AGENT = /^\W*(?:(?:agent|ai|pilot|implementer|claude|codex)\b|エージェント)/i;
const CODE_SPAN = /(`+)([^`].*?)\1(?!`)/gs;
const REMARK = /[(（][^()（）]*[)）]/g;

/** Every field but the dependencies, which need the whole plan. Lists add up, and of other fields the last counts. */
export function readTaskFields(fields: readonly Field[], notes: Notes): FieldValues {
  if (fields.length === 0) return { protectedAreas: [], expectedLines: null, forPerson: false, verify: [] };
  for (const { line } of fields.filter((field) => field.value === '')) {
    notes.warn(line, 'This field is empty.', 'Give it a value, or remove the line.');
  }
  const named = (name: FieldName): Field[] => fields.filter((field) => field.name === name && field.value !== '');
  const estimate = named('expectedLines').at(-1);
  const assignee = named('assignee').at(-1);
  return {
    protectedAreas: named('protected').flatMap((field) => readProtectedAreas(field, notes)),
    expectedLines: estimate ? readExpectedLines(estimate, notes) : null,
    forPerson: assignee ? readAssignee(assignee, notes) : false,
    verify: named('verify').flatMap((field) => readVerify(field, notes)),
  };
}

/** Whether a Verify field holds a sentence, which a reviewer can check but a shell cannot run. */
export function isProseCheck({ name, value }: Field): boolean {
  if (name !== 'verify' || value === '' || saysNone(value)) return false;
  const rest = value.replace(CODE_SPAN, ' ').replace(REMARK, ' ');
  return !value.includes('`') || !/^(?:[\s,、，;.。&と]|and|then|run|passes|pass)*$/i.test(rest);
}

function readVerify(field: Field, notes: Notes): string[] {
  if (saysNone(field.value)) return [];
  if (isProseCheck(field)) {
    const fix = 'To have the gate run it, write only the command, in backticks.';
    notes.warn(field.line, 'This Verify line is not run. The reviewer checks it as a criterion.', fix);
    return [];
  }
  // A span inside a remark, as in (needs `docker`), is no command.
  const tokens = field.value.matchAll(new RegExp(`${CODE_SPAN.source}|${REMARK.source}`, 'gs'));
  return [...tokens].flatMap(([, , command]) => command?.trim() || []);
}

function readExpectedLines({ value, line }: Field, notes: Notes): number | null {
  const lines = readEstimate(value);
  if (lines === null) {
    const fix = 'Write a number, such as 120 or 120 (tests 40).';
    notes.warn(line, `The estimate "${value}" is unreadable, so this task's size is not checked.`, fix);
  }
  return lines;
}

/** Whether a person does the task. */
function readAssignee({ value, line }: Field, notes: Notes): boolean {
  if (AGENT.test(value) || saysNone(value)) return false;
  if (!PERSON.test(value)) {
    notes.warn(line, `"${value}" is taken for a person, so no agent does this task.`, 'Write human or agent.');
  }
  return true;
}
