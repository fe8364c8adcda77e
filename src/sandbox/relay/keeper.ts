// A pod's main process. It waits for the relay, and ends when that does, which ends the pod.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { RELAY_TITLE } from './protocol.js';

const POLL_MS = 250;
/** Only a pilot that died before it could start the relay takes this long. */
const RELAY_DEADLINE_MS = 60_000;

// Under its own name, it survives an agent's `pkill node`.
process.title = 'pilot-keeper';

let relay: string | undefined;
while (relay === undefined && performance.now() < RELAY_DEADLINE_MS) {
  await sleep(POLL_MS);
  relay = readdirSync('/proc').find(isRelay);
}
while (relay !== undefined && isRelay(relay)) await sleep(POLL_MS);

function isRelay(pid: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/comm`, 'utf8').trim() === RELAY_TITLE;
  } catch {
    return false;
  }
}
