import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { PILOT, planOf, project, type Scene } from '../test/support/project.js';
import { writeFiles } from '../test/support/scratch.js';
import { firstRelease } from './first-release.js';
import { type Request, recorder, sum, uncacheable } from './prompt-cache.js';
import { resultTable } from './table.js';

const table = resultTable();

const GUIDANCE = `# Working on the shop

The shop is a small Node service with no build step. \`src/\` holds one module for each rule of the business, and
\`test/\` has a file of the same name for each. Run everything with \`node --test\`.

## Code

- Money is a whole number of cents everywhere. Only the code that prints a receipt turns it into text.
- Functions take an order and return a new one. Never change an argument.
- Throw a \`RangeError\` for bad input, with a message that names the field and says what was expected.
- Use CommonJS, two spaces and single quotes. Keep functions under thirty lines.
- Read the time from the order's \`placedAt\`, never from the clock, so that tests need no fake timers.
- Comments give reasons. Do not describe what the next line does.

## Tests

- New behaviour comes with a test, and a mended bug with a test that failed before.
- Write tests with \`node:test\` and \`node:assert/strict\`. Name each by the behaviour that it checks.
- Build orders inside the test. Shared fixtures have hidden too many mistakes here.
- No test may touch the network or leave a file behind.

## Commits

- The subject is in the imperative and under sixty characters. The body says why.
- Keep a refactoring apart from a change of behaviour.
`;

const INTRODUCTION = `# Checkout

The shop adds up a basket and nothing more. This plan brings the rest of the checkout.

## Design

An order passes through a list of stages. Each stage is a pure function in a module of its own, which takes an order and
its options, and returns the order with one more entry under \`adjustments\`. An adjustment has a \`kind\`, a \`label\` for the
receipt and an \`amount\` in cents, which is negative for a reduction. The total is always the sum of the lines and the
adjustments, and is never stored.

The stages run in this order: reductions on single lines, reductions on the whole order, shipping, tax, and means of payment.
A reduction on the whole order is spread over the lines by their value, since tax and refunds need each line's share.
Cents that are left over go to the dearest lines first.

Rates and thresholds are options, which the caller reads from the shop's settings. A stage that does not apply returns the
order as it was, with no empty adjustment. Stages know nothing of each other, and find what they need by its \`kind\`.

## Constraints

- The total of an order is never negative, and the receipt's lines add up to it, to the cent.
- Orders that were stored before this change must still load. They have no \`adjustments\`.
- No new dependencies, and no floating-point numbers for money.
`;

/** Each is a title and its criteria. */
const TASKS = [
  [
    'Give a discount for quantity',
    'A line gets the percentage of the highest tier that its quantity reaches',
    'Tiers that overlap or are out of order are refused',
    'The label names the product and the percentage',
  ],
  [
    'Sell bundles at a fixed price',
    'Each complete set of the products in a bundle costs the price of the bundle, and the rest cost their own',
    'A product counts towards one bundle at most, and the bundle that saves most comes first',
    'A bundle that is dearer than its parts is passed over',
  ],
  [
    'Redeem coupons',
    'A coupon takes off a percentage or a fixed amount, and never more than the order is worth',
    'One that has expired, or whose minimum is not reached, is refused with the reason',
    'Codes match whatever their case',
  ],
  [
    'Spend loyalty points',
    'A point is worth one cent, and points pay for half of an order at most',
    'Asking for more points than the customer has is refused',
    'The order records how many were spent, so that a refund can give them back',
  ],
  [
    'Charge for shipping',
    "The charge follows the order's weight and the zone of its address",
    'Shipping is free once the order, after its reductions, reaches the threshold of the zone',
    'An order of downloads alone has no shipping',
  ],
  [
    'Offer gift wrapping',
    'Each wrapped item costs the fee in the settings',
    'Downloads and oversized items cannot be wrapped',
    'The fee does not count towards free shipping',
  ],
  [
    'Add tax',
    "Each line is taxed at the rate of its category, after its share of the order's reductions",
    'Tax is rounded once for each rate, with halves going up',
    'A customer with an exemption pays none, and the label gives its number',
  ],
  [
    'Pay with gift cards',
    'Cards are used up in the order given, and the last keeps what is left on it',
    'A card in another currency is refused',
    'The label shows only the last four digits of a card',
  ],
  [
    'Round cash payments',
    'A payment in cash is rounded to the smallest coin of the currency',
    'Rounding changes no tax',
    'Other payments are left as they are',
  ],
  [
    'Refund part of an order',
    'A returned item brings back what was paid for it, with its share of reductions and tax',
    'Shipping is refunded only with the last item',
    'Returning more than was bought is refused',
  ],
];

const idOf = (index: number) => `1-${index + 1}`;

/** A module and its tests, 75 lines in all, as large as a task of the demo. */
function work(index: number, isBroken: boolean) {
  const parts = ['Lines', 'Limits', 'Shares', 'Label', 'Amount'].map((part) => `stage${index + 1}${part}`);
  const source = parts.map(
    (name) => `exports.${name} = function ${name}(order, { rate = 0 } = {}) {
  if (!Number.isInteger(rate) || rate < 0) {
    throw new RangeError('rate must be a whole number, and not negative');
  }
  const cents = order.lines.reduce((sum, line) => sum + line.cents, 0);
  return Math.${isBroken && name.endsWith('Amount') ? 'floor' : 'round'}((cents * rate) / 100);
};
`,
  );
  const tests = parts.map(
    (name) => `test('${name} rounds to the nearest cent', () => {
  const order = { lines: [{ cents: 1999 }, { cents: 500 }] };
  assert.equal(stage.${name}(order, { rate: 10 }), 250);
  assert.throws(() => stage.${name}(order, { rate: -1 }), RangeError);
});
`,
  );
  return `mkdir -p src test
cat > src/$PILOT_TASK.js <<'END'
${source.join('\n')}END
cat > test/$PILOT_TASK.test.js <<'END'
const assert = require('node:assert/strict');
const { test } = require('node:test');
const stage = require('../src/${idOf(index)}.js');

${tests.join('\n')}END`;
}

const FINDING = {
  title: 'An order without lines throws a TypeError',
  detail:
    'A stored order may have no `lines`. I called the stage with `{}`, and it threw from `reduce`, where the constraints say that such orders must still load.',
  options: [{ text: 'Treat missing lines as none, and add a test', recommended: true }, { text: 'Refuse such orders' }],
};

/** Three tasks fail their first gate, and three others their first review. */
function turnsOf([title, ...criteria]: string[], index: number) {
  const [task, needsRework, needsFix] = [idOf(index), index % 3 === 1, index % 3 === 2];
  const result = {
    summary: `${title}: the stage is in src/${task}.js, with five tests. ${criteria[0]}. It is not yet in the list of stages.`,
    decisions: ['A missing rate counts as none, since stored settings do not have one and must still load.'],
  };
  const rework = { step: 'rework', shell: work(index, false), result: { summary: 'The amount is rounded now.' } };
  const fix = [
    { step: 'review', shell: 'git log -1', result: { verdict: 'request_changes', findings: [FINDING] } },
    { step: 'fix', shell: `sed -i.old 's/order.lines/(order.lines ?? [])/' src/${task}.js; rm src/*.old` },
  ];
  return [
    { step: 'implement', shell: work(index, needsRework), result },
    ...(needsRework ? [rework] : []),
    ...(needsFix ? fix : []),
    { step: 'review', shell: 'git log -1' },
  ].map((turn) => ({ task, ...turn }));
}

const CHECKOUT: Scene = {
  plan: `${INTRODUCTION}\n## Tasks\n\n${TASKS.map(
    ([title, ...criteria], index) => `- [ ] **${idOf(index)}**: ${[title, ...criteria].join('\n  - ')}\n`,
  ).join('\n')}`,
  files: { 'AGENTS.md': GUIDANCE },
  config: { gate: { commands: ['node --test'], test_evidence: false }, final_review: true },
  turns: TASKS.flatMap(turnsOf),
};

const BARE: Scene = { plan: planOf(...TASKS.map(([title], index) => `**${idOf(index)}**: ${title}`)) };

/** Runs the plan with this build of pilot. Gives its steps, and what no cache can serve of each request. */
async function night(main: string, scene: Scene) {
  const shop = project(scene);
  const [module, log] = [join(shop.dir, 'recorder.mjs'), join(shop.dir, 'requests.jsonl')];
  writeFiles(shop.dir, { 'recorder.mjs': recorder(log) });
  const args = ['--import', module, main, 'run', 'plan.md', '--script', shop.script];
  await execa(process.execPath, args, { cwd: shop.root, env: shop.env, extendEnv: false, stdin: 'ignore' });
  const lines = readFileSync(log, 'utf8').trim().split('\n');
  const requests: Request[] = lines.map((line) => JSON.parse(line));
  const attempts = shop.events('attempt_started');
  const stepAt = (time: number): string => attempts.findLast(({ at }) => Date.parse(at) <= time).step;
  return {
    steps: attempts.map(({ step }): string => step),
    counts: uncacheable(requests).map((count, index) => ({ ...count, step: stepAt(requests[index].at) })),
  };
}

it.each([
  ['ten tasks with a design, reworks and fixes', CHECKOUT],
  ['ten bare tasks', BARE],
])('prompts: %s', async (name, scene) => {
  const before = await night(join(await firstRelease(), 'dist/cli/main.js'), scene);
  const now = await night(PILOT, scene);
  expect(now.steps).toEqual(before.steps);
  const compare = (count: 'own' | 'all' | 'ownAtAnyByte', step?: string) => {
    const [old, own] = [before, now].map(({ counts }) =>
      sum(counts.flatMap((each) => ((step ?? each.step) === each.step ? each[count] : []))),
    );
    return { fewer: 100 * (1 - own / old), detail: `${(own / 1000).toFixed(1)} / ${(old / 1000).toFixed(1)} kB` };
  };
  const figure = (measure: string, { fewer, detail }: ReturnType<typeof compare>) =>
    table.figure(`  ${measure}`, fewer.toFixed(1), detail);

  const { fewer, detail } = compare('own');
  table.atLeast(`${name}: uncacheable prompt bytes, % fewer than 0.1.0`, fewer, 30, detail);
  for (const step of new Set(now.steps))
    figure(`${step}, ${now.steps.filter((each) => each === step).length} of them`, compare('own', step));
  figure('if any shared prefix were cached', compare('ownAtAnyByte'));
  figure("whole requests, with the CLIs' own text", compare('all'));
});
