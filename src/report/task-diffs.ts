import type { GateFinding } from '../core/format/findings.js';
import { isStarted, lastOwnGate, needsPerson, newestCommit, type StartedTask, tipOf } from '../core/state/queries.js';
import type { RunState } from '../core/state/state.js';
import { mapChanges } from '../git/diff.js';
import type { Hub } from '../git/hub.js';
import { objectSizes } from '../git/objects.js';
import { shellWord } from '../support/text.js';
import { diffOf, type FileDiff } from './diff.js';
import type { RunView } from './view.js';

/** Rows of diff for a task, and for the whole page, beyond which a phone would struggle. */
const ROWS_PER_TASK = 2000;
const ROWS_PER_PAGE = 30_000;

interface Wanted {
  task: string;
  from: string;
  to: string;
  budget: number;
  findings: GateFinding[];
  key: string;
}

/** Reads each task's diff from the hub, once for as long as it stays the same. */
export class TaskDiffs {
  readonly #hub: Hub;
  #known = new Map<string, FileDiff[]>();

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  /** By task. */
  async of(view: RunView): Promise<Map<string, FileDiff[]>> {
    const { state } = view;
    const wanted = wantedIn(state);
    const known = this.#known;
    const unread = wanted.filter(({ key }) => !known.has(key));
    // The journal alone still makes a report, when the hub has been deleted.
    const inHub = await objectSizes(
      this.#hub.git,
      unread.flatMap(({ from, to }) => [{ id: from }, { id: to }]),
    );
    const readable = unread.filter(({ from, to }) => inHub.has(from) && inHub.has(to));
    const read = new Map(
      await mapChanges(
        this.#hub.git,
        readable,
        [state.base.planPath],
        (files, { key, budget, findings }) => [key, diffOf(files, view, budget, findings)] as const,
      ),
    );
    const filesOf = (key: string): FileDiff[] => known.get(key) ?? read.get(key) ?? [];
    this.#known = new Map(wanted.map(({ key }) => [key, filesOf(key)]));
    return new Map(wanted.map(({ task, key }) => [task, filesOf(key)]));
  }

  /** All of it, as git prints it. */
  whole({ work }: StartedTask): Promise<string> {
    return this.#hub.git.text(['diff-tree', '-r', '-M', '-p', work.start.commit, newestCommit(work)]);
  }

  /** A command that prints it. Work that is on no branch of the person's yet is only in the hub. */
  command({ work }: StartedTask): string {
    const shown = work.milestone === 'delivered' ? tipOf(work) : work.withPerson?.wip?.commit;
    const git = shown === undefined ? `git --git-dir=${shellWord(this.#hub.git.dir)}` : 'git';
    return `${git} diff ${work.start.commit.slice(0, 12)} ${(shown ?? newestCommit(work)).slice(0, 12)}`;
  }
}

function wantedIn(state: RunState): Wanted[] {
  const stopped = new Set(needsPerson(state).map(({ task }) => task));
  const share = Math.min(ROWS_PER_TASK, Math.ceil(ROWS_PER_PAGE / state.tasks.length));
  return state.tasks.filter(isStarted).map(({ plan, work }) => {
    const findings = (lastOwnGate(work)?.findings ?? []).filter(({ area }) => area !== null || stopped.has(plan.id));
    const [from, to, budget] = [work.start.commit, newestCommit(work), stopped.has(plan.id) ? ROWS_PER_TASK : share];
    return {
      task: plan.id,
      from,
      to,
      budget,
      findings,
      key: [from, to, budget, ...findings.map(({ id }) => id)].join(),
    };
  });
}
