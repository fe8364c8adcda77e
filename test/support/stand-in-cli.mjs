// Plays Claude Code where a scripted model cannot: it misbehaves as a CLI. Its first argument is a JSON file that
// lists the acts of each step, of which the last repeats. Every call is noted beside that file.
import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const [file, ...args] = process.argv.slice(2);
const step = process.env.PILOT_STEP ?? 'usage';
const calls = existsSync(`${file}.calls`) ? readFileSync(`${file}.calls`, 'utf8').split('\n') : [];
const acts = JSON.parse(readFileSync(file, 'utf8'))[step] ?? [{}];
const act = acts[calls.filter((call) => call.startsWith(`["${step}"`)).length] ?? acts.at(-1);
appendFileSync(`${file}.calls`, `${JSON.stringify([step, ...args])}\n`);

const write = (chunk) => process.stdout.write(chunk) || once(process.stdout, 'drain');
const say = (line) => write(`${JSON.stringify(line)}\n`);
const stay = () => new Promise(() => setInterval(() => {}, 1000));

if (step === 'usage') {
  for await (const line of createInterface({ input: process.stdin })) {
    const { request_id } = JSON.parse(line);
    const answer = act.error ? { error: act.error } : { response: { rate_limits: act.limits ?? null } };
    await say({ type: 'control_response', response: { request_id, ...answer } });
  }
} else {
  await text(process.stdin);
  if (act.crash) {
    console.error(act.crash);
    process.exit(1);
  }
  await say({ type: 'system', subtype: 'init', session_id: `talk-${step}` });
  if (step === 'implement') writeFileSync(`${process.env.PILOT_TASK}.txt`, 'note\n');
  if (act.shell) execSync(act.shell);
  if (act.server) writeFileSync(`${file}.pid`, String(spawn('sleep', ['600'], { stdio: 'inherit' }).pid));
  for (const line of act.lines ?? []) await say(line);
  for (let count = 0; count < (act.flood?.lines ?? 0); count++) {
    await write('{"type":"assistant","message":{"content":[{"type":"text","text":"');
    for (let left = act.flood.bytes; left > 0; left -= 65_536) await write('x'.repeat(Math.min(left, 65_536)));
    await write('"}]}}\n');
  }
  if (act.end !== 'silence') await say({ type: 'result', subtype: 'success', is_error: false, ...act.result });
  if (act.end) await stay();
  process.stdout.write('', () => process.exit(0));
}
