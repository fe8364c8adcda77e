import { oneLine } from '../../support/text.js';

const CRITERION_SHOWN = 1500;
/** Cutting a criterion that is any shorter saves nothing worth the look-up. */
const LONG = 60;
const FIRST_WORDS = /^.{24,40}(?= )|^.{32}/u;

/** The numbered criteria. `opening` is the first words of one that the task's text has in full, and all of any other. */
export function criteriaView(criteria: readonly string[], taskText: string): object[] {
  const task = oneLine(taskText);
  return criteria.map((criterion, index) => {
    const text = oneLine(criterion, CRITERION_SHOWN);
    const words = FIRST_WORDS.exec(text)?.[0] ?? text;
    const isEnough = text.length > LONG && task.includes(text) && task.indexOf(words) === task.lastIndexOf(words);
    return { number: index + 1, text, opening: isEnough ? `${words} …` : text };
  });
}
