// Loaded into pilot with --import. It kills pilot just before, and on a later run just after, each line of the journal
// that it has not yet been killed at. CRASH_NOTES remembers those, and CRASH_ONE_IN thins them out.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { CRASH_NOTES: notes, CRASH_ONE_IN: oneIn } = process.env;
const { appendFileSync } = fs;
// A kill can itself cost an attempt its conversation. Were that progress, the same kill would come again without end.
const PROGRESS = /"type":"(attempt_finished(?!.*"cause":"lost_conversation")|gate_finished)"/g;

function crashOnce(boundary) {
  const isChosen = createHash('sha256').update(boundary).digest().readUInt32BE() % Number(oneIn) === 0;
  if (!isChosen || fs.readFileSync(notes, 'utf8').split('\n').includes(boundary)) return;
  appendFileSync(notes, `${boundary}\n`);
  process.kill(process.pid, 'SIGKILL');
}

fs.appendFileSync = (file, line) => {
  if (!String(line).startsWith('{"at":')) return appendFileSync(file, line);
  const { type, task } = JSON.parse(line);
  const stepsDone = fs.readFileSync('.git/koryluspilot/plan/journal.jsonl', 'utf8').match(PROGRESS)?.length ?? 0;
  const place = type === 'run_resumed' ? type : `${type} ${task} ${stepsDone}`;
  crashOnce(`before ${place}`);
  appendFileSync(file, line);
  crashOnce(`after ${place}`);
};
syncBuiltinESMExports();
