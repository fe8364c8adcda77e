import { parsePlan } from '../../src/plan/parse.js';
import { problemsOf } from '../config/problems.js';

export const read = (text: string) => parsePlan(text, 'plan.md');

/** A plan whose task list holds these lines, the first of them on line 2. */
export const planOf = (...lines: string[]) => read(['## Tasks', ...lines].join('\n'));

export const problemsWith = (...lines: string[]) => problemsOf(() => planOf(...lines));

/** One task with these bullets, the first of them on line 3. */
export function taskWith(...bullets: string[]) {
  const { tasks, warnings } = planOf('- [ ] **1-1**: Title', ...bullets.map((bullet) => `  - ${bullet}`));
  return { ...tasks[0], warnings };
}
