import type { NewTask } from '../core/format/results.js';
import { plain } from '../support/text.js';
import { asText, taskLines } from './phase.js';

interface PlanDraft {
  title: string;
  assumptions: string[];
  open_questions: string[];
  design: string;
  constraints: string[];
  tasks: NewTask[];
}

/** A designer's plan in pilot's own format. What the person must look at first stands at the top. */
export function writeDraft(
  { title, assumptions, open_questions, design, constraints, tasks }: PlanDraft,
  issue: string | null = null,
): string {
  const bullets = (texts: readonly string[]): string => texts.map((text) => `- ${asText(text)}`).join('\n');
  const paragraphs = plain(design)
    .split(/\n\s*\n/)
    .map(asText)
    .join('\n\n');
  const lines = tasks.flatMap((task, index) => {
    const earlier = task.depends_on?.filter((number) => number >= 1 && number <= index).map((number) => `1-${number}`);
    const depends = earlier === undefined ? [] : [`  - **Depends on**: ${earlier.join(', ') || 'none'}`];
    return [...taskLines(`1-${index + 1}`, { ...task, items: [] }, false, 0), ...depends];
  });
  const sections = {
    'Open questions': bullets(open_questions),
    Assumptions: bullets(assumptions),
    Design: paragraphs,
    Constraints: bullets(constraints),
    Tasks: lines.join('\n'),
  };
  const written = Object.entries(sections).flatMap(([heading, text]) =>
    text === '' ? [] : `## ${heading}\n\n${text}`,
  );
  return `${[`# ${asText(title)}`, ...(issue === null ? [] : [`Closes ${issue}`]), ...written].join('\n\n')}\n`;
}

/** The issue that a line such as `Closes #12` names, above the plan's first section. */
export function closedIssueOf(plan: string): string | null {
  const [opening = ''] = plan.split(/^(?:##|\s*[-*] \[)/m, 1);
  return /^(?:Closes|Fixes|Resolves):? +(#\d+|https?:\/\/[\w.:/~-]+\/\d+)\.? *\r?$/im.exec(opening)?.[1] ?? null;
}
