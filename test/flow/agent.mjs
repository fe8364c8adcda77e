// Stands in for an interactive agent. It knows its first command, and takes every other from the instructions.
import { execSync } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';

const { start, reviews, checks } = JSON.parse(readFileSync(0, 'utf8'));
const run = (command, options) => execSync(command, { encoding: 'utf8', cwd: '/', input: '', ...options });

for (let instruction = run(start); ; ) {
  const field = (name) => new RegExp(`^${name}: (\\S.*)$`, 'm').exec(instruction)?.[1];
  const command = (name) => new RegExp(`^cd .* ${name} .*$`, 'm').exec(instruction)[0];
  const [action, id] = [field('action'), field('task')?.split(' ')[0]];
  console.log([action, id, field('review')].filter(Boolean).join(' '));
  if (action === 'finish') break;
  if (action === 'review') writeFileSync(field('review_doc'), reviews[id]);
  else {
    appendFileSync(`${field('dir')}/${id}.test.js`, `${action}\n`);
    run(`git add ${id}.test.js && git commit --quiet --message '${action} ${id}'`, { cwd: field('dir') });
    const plan = readFileSync(field('plan'), 'utf8');
    if (action === 'implement') writeFileSync(field('plan'), plan.replace(`[ ] **${id}**`, `[x] **${id}**`));
  }
  run(command('done'), action === 'implement' ? { input: JSON.stringify(checks[id]) } : {});
  instruction = run(command('wait'));
}
