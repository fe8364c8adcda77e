import { expect, it } from 'vitest';
import { criteriaView } from '../../../src/run/prompts/criteria-view.js';

const LONG = 'A coupon takes off a percentage or a fixed amount, and never more than the order is worth';

it.each([
  ['a long one that the task has', LONG, `- ${LONG}`, 'A coupon takes off a percentage or a …'],
  ['a short one', 'Codes match whatever their case', '- Codes match whatever their case', null],
  ['one from another document', LONG, 'Redeem coupons', null],
  ['one that begins like another', LONG, `- ${LONG}\n- ${LONG.replace('worth', 'due')}`, null],
])('cuts a criterion only where its first words find it in the task: %s', (_, text, task, opening) => {
  expect(criteriaView([text], task)).toEqual([{ number: 1, text, opening: opening ?? text }]);
});
