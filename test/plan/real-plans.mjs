// `make check-plans DIR=folder` compares pilot's reading of real plans with the folder's expected.json, which lists each
// `file` with its `dialect` and its numbers of `items` and `open` items. A null number is only shown.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsePlan } from '../../dist/plan/parse.js';
import { withPhase } from '../../dist/plan/phase.js';
import { readPlanFile } from '../../dist/plan/read.js';
import { setTicks, withoutTicks } from '../../dist/plan/tick.js';

const dir = process.argv[2];
const task = { title: 'Mend it', platform: '', details: [], protected_areas: [], expected_lines: null, items: [] };
let misses = 0;

function editsHold({ dialect, items, tasks }, text, file) {
  const ticked = setTicks(
    text,
    items.map(({ key }) => key),
    true,
    { dialect },
  );
  const grown = parsePlan(
    withPhase(Buffer.from(text), { round: 9, version: 1, tasks: [task] }, dialect).toString(),
    file,
  );
  return (
    withoutTicks(ticked, dialect) === withoutTicks(text, dialect) &&
    grown.dialect === dialect &&
    grown.tasks.length === tasks.length + 1
  );
}

for (const { file, dialect, items, open } of JSON.parse(readFileSync(join(dir, 'expected.json'), 'utf8'))) {
  const { plan, text, error } = await readPlanFile(dir, file).catch((error) => ({ error }));
  const counts = plan && [plan.items.length, plan.items.filter(({ done }) => !done).length];
  const isRight = plan
    ? plan.dialect === dialect &&
      (items === null || (counts[0] === items && counts[1] === open)) &&
      editsHold(plan, text, file)
    : dialect.endsWith('review') && /is a review/.test(error.message);
  if (!isRight) misses++;
  const reading = plan
    ? `${plan.dialect} ${counts.join('/')}, ${plan.tasks.length} tasks, ${plan.warnings.length} warnings`
    : error.message.slice(file.length, file.length + 160);
  console.log(
    `${isRight ? 'ok  ' : 'MISS'} ${file.slice(-70)}: ${reading}${isRight ? '' : `; expected ${dialect} ${items}/${open}`}`,
  );
}
console.log(`${misses} missed`);
process.exitCode = misses === 0 ? 0 : 1;
