import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { taskOf } from '../../../src/core/policy/actions.js';
import { eventsOf, isBookkeeping } from '../../../src/core/policy/bookkeeping.js';
import { decide } from '../../../src/core/policy/decide.js';
import { initialState } from '../../../src/core/state/fold.js';
import { hear } from '../../../src/run/open/hear.js';
import { readInputs } from '../../../src/run/open/inputs.js';
import { deliver } from '../../../src/run/steps/deliver.js';
import { Inbox } from '../../../src/store/inbox.js';
import { stamped } from '../../../src/store/journal.js';
import { Night, runStarted } from '../../core/night.js';
import { emptyRun } from '../../store/runs.js';
import { writeFiles } from '../../support/scratch.js';

const CONFIG = 'final_review = false\n[roles]\nimplementer = { tool = "claude" }\nreviewer = { tool = "codex" }\n';

/**
 * A plan's file and its run, through the real reading, matching, replies and ticks, with no git or agent. `isTracked` says
 * that the base holds the plan as it first was.
 */
export async function desk(first: string, isTracked = false) {
  const run = emptyRun();
  const { root } = run;
  const write = (text: string) => writeFiles(root, { 'plan.md': text });
  const read = () => readFileSync(join(root, 'plan.md'), 'utf8');
  writeFiles(root, { 'plan.md': first, 'koryluspilot.toml': CONFIG });
  const { snapshot } = await readInputs(root, 'plan.md', 'koryluspilot.toml');
  const night = new Night();
  const inputs = { ...snapshot, ticks: isTracked ? 'in_commits' : 'in_place' };
  night.state = initialState(stamped({ ...runStarted(), inputs }, () => 0));

  const said: string[] = [];
  const observer = { recorded() {}, tell: (text) => said.push(text), warn: (text) => said.push(text) };
  const repository = {
    root,
    branches: async () => new Map(),
    uncommittedPaths: async () => [],
    isClean: async () => false,
    sendToHub: async () => 'base',
    placeBranch: async () => ({ isPlaced: true }),
  };
  const hub = { read: async () => (isTracked ? Buffer.from(first) : null), resolve: async () => null, compact() {} };
  const journal = {
    run,
    get state() {
      return night.state;
    },
    append: (...events) => night.record(events) && events,
  };
  const context = { repository, hub, observer, state: () => night.state };

  return {
    night,
    said,
    root,
    read,
    write,
    /** By task, its text at the last commit that was made for it. */
    committed: new Map<string, string>(),
    /** What `pilot run` does before its first step. */
    async open(approve = false) {
      night.restart();
      const request = { planPath: 'plan.md', approve, allow: [], note: null, stop: null };
      const live = await readInputs(root, 'plan.md', 'koryluspilot.toml', night.state);
      await hear(request, live, { journal, inbox: new Inbox(run.record), hub }, { repository, observer });
      return this;
    },
    /** Takes so many steps, or goes on until `ID kind` is due. */
    async work(until: number | string = 1000) {
      for (
        let count = 0, [action] = decide(night.state);
        action && count !== until;
        count++, [action] = decide(night.state)
      ) {
        if (`${taskOf(action)} ${action.step ?? action.kind}` === until) break;
        if (action.kind === 'commit' && night.work(action.task).replay === null)
          this.committed.set(action.task, night.state.tasks.find(({ plan }) => plan.id === action.task).plan.text);
        if (action.kind === 'deliver') night.record(await deliver(action.task, context));
        else night.record(isBookkeeping(action) ? eventsOf(action, night.state) : night.perform(action));
      }
      return this;
    },
  };
}
