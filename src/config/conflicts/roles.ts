import { either } from '../../support/text.js';
import { type KeyProblem, nearest } from '../issues.js';
import { PINNED_TOOLS } from '../tools.js';
import { asList, asTable, type Table } from '../unchecked.js';
import { settingConflicts } from './role-settings.js';

const STAND_IN_KEYS = ['fallback', 'escalate_to'];
const TOOL_CHOICE = either(PINNED_TOOLS.map((name) => `"${name}"`));

/** The problems between the unchecked roles, and within each. */
export function roleConflicts(roles: Table, reviewers: unknown): KeyProblem[] {
  const names = Object.keys(roles);
  return [
    ...missingImplementer(names),
    ...missingReviewer(names, reviewers),
    ...unusableReviewers(names, asList(reviewers)),
    ...names.flatMap(unusableName),
    ...names.flatMap((name) =>
      STAND_IN_KEYS.flatMap((key) => unusableStandIn(name, key, asTable(roles[name])[key], names)),
    ),
    ...names.flatMap((name) => settingConflicts(name, asTable(roles[name]))),
  ];
}

export function canReview(role: string): boolean {
  return role !== 'implementer' && role !== 'designer';
}

function missingImplementer(names: string[]): KeyProblem[] {
  if (names.includes('implementer')) return [];
  const fix = `Add [roles.implementer] with tool = ${TOOL_CHOICE}.`;
  return [{ path: ['roles', 'implementer'], message: 'No role writes the code.', fix }];
}

function missingReviewer(names: string[], reviewers: unknown): KeyProblem[] {
  const listed = reviewers ?? names.filter(canReview);
  if (!Array.isArray(listed) || listed.length > 0) return [];
  const fix = names.some(canReview)
    ? 'List a role here, or remove the key to let every other role review.'
    : `Add [roles.reviewer] with tool = ${TOOL_CHOICE}. It may be the same tool as the implementer.`;
  return [{ path: ['reviewers'], message: 'No role reviews the work.', fix }];
}

function unusableReviewers(names: string[], reviewers: unknown[]): KeyProblem[] {
  return reviewers.flatMap((name, index) => {
    if (typeof name !== 'string') return [];
    const path = ['reviewers', index];
    if (reviewers.indexOf(name) < index) return { path, message: `"${name}" is listed twice.`, fix: 'Remove one.' };
    if (!canReview(name)) return { path, message: `The ${name} cannot review.`, fix: 'List a role of its own.' };
    if (names.includes(name)) return [];
    const meant = nearest(name, names.filter(canReview));
    const fix = meant ? `Did you mean "${meant}"?` : `Add [roles.${name}], or remove it from this list.`;
    return { path, message: `There is no role "${name}".`, fix };
  });
}

function unusableStandIn(name: string, key: string, other: unknown, names: string[]): KeyProblem[] {
  if (typeof other !== 'string') return [];
  const path = ['roles', name, key];
  if (other === name) return [{ path, message: 'A role cannot stand in for itself.', fix: 'Name another role.' }];
  if (names.includes(other)) return [];
  const meant = nearest(other, names);
  const fix = meant ? `Did you mean "${meant}"?` : `Add [roles.${other}], or remove this key.`;
  return [{ path, message: `There is no role "${other}".`, fix }];
}

function unusableName(name: string): KeyProblem[] {
  const path = ['roles', name];
  if (name === 'gate') return [{ path, message: "The gate's own sandbox has this name.", fix: 'Rename the role.' }];
  if (/^[a-z][a-z0-9_]*$/.test(name)) return [];
  const fix = 'Use lower-case letters, then digits and underscores, as in reviewer_2.';
  return [{ path, message: 'This is not a usable role name.', fix }];
}
