import { SAMPLES } from '../test/plan/samples.js';

const section = SAMPLES.superpowers.text.slice(SAMPLES.superpowers.text.indexOf('### Task 1'));

const numbered = <T>(count: number, each: (number: number) => T) =>
  Array.from({ length: count }, (_, index) => each(index + 1));

/** Superpowers' format, which is dense in markup: two tasks in each 400 bytes. */
export const planOfSize = (bytes: number) =>
  numbered(Math.ceil(bytes / section.length), (number) =>
    section.replace(/### Task (\d)/g, `### Task ${number}$1`),
  ).join('\n');

const title = (number: number) => `Store the notes of shop ${number} in \`src/shops/${number}.ts\``;
const DETAILS = ['A note keeps its **title** and its tags', 'An empty note is refused, with a message that says why'];
const bullets = DETAILS.map((detail) => `  - ${detail}\n`).join('');
const phaseOf = (number: number) => Math.ceil(number / 10);
const inPhases = (count: number, heading: (phase: number) => string, item: (number: number) => string) =>
  numbered(
    count,
    (number) => `${number % 10 === 1 ? `\n${heading(phaseOf(number))}\n\n` : ''}${item(number)}\n${bullets}`,
  ).join('');
const json = (value: object) => JSON.stringify(value, null, 2);

/** A plan with this many items, by dialect. */
export const PLAN_OF_ITEMS: Record<string, (count: number) => string> = {
  korylus: (count) =>
    `# Notes\n\n## Tasks\n${inPhases(
      count,
      (phase) => `### Phase ${phase}`,
      (number) => `- [ ] **${phaseOf(number)}-${number}**: ${title(number)}`,
    )}`,
  checklist: (count) => `# Notes\n\n${numbered(count, (number) => `- [ ] ${title(number)}\n${bullets}`).join('')}`,
  kiro: (count) =>
    inPhases(
      count,
      (phase) => `- [ ] ${phase}. Shops`,
      (number) => `- [ ] ${phaseOf(number)}.${number} ${title(number)}`,
    ),
  speckit: (count) =>
    inPhases(
      count,
      (phase) => `## Phase ${phase}: Shops`,
      (number) => `- [ ] T${number} [US1] ${title(number)}`,
    ),
  steps: (count) => numbered(count, (number) => `## Step ${number}: ${title(number)}\n\n${bullets}\n`).join(''),
  ralph: (count) =>
    json({
      userStories: numbered(count, (id) => ({ id, title: title(id), description: DETAILS.join('. '), passes: false })),
    }),
  taskmaster: (count) =>
    json({
      tasks: numbered(count, (id) => ({ id, title: title(id), details: DETAILS.join('. '), status: 'pending' })),
    }),
};
