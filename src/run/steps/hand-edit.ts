import type { GateFinding } from '../../core/format/findings.js';
import type { HandEdit } from '../../core/format/records.js';
import type { StartedTask } from '../../core/state/queries.js';
import { readTaskChange } from '../../gate/task-change.js';
import type { Range } from '../../git/merge.js';
import { oneLine } from '../../support/text.js';
import type { Context } from '../context.js';
import { checkChange } from './gate/check-change.js';

const SUBJECTS_KEPT = 10;
const PATHS_KEPT = 100;

/** What the person did to a task between two commits. `commits` are their own, if they made any. */
export async function handEditOf(
  task: StartedTask,
  [before, after]: Range,
  commits: readonly string[],
  context: Context,
): Promise<HandEdit> {
  const { hub } = context;
  const { planPath } = context.state().base;
  const findingsAt = async (commit: string): Promise<GateFinding[]> => {
    const change = await readTaskChange(hub, task.work.start.commit, commit, [planPath]);
    return (await checkChange(change, task, { commit }, context)).findings;
  };
  const [earlier, later] = [await findingsAt(before), await findingsAt(after)];
  // An edit beside an agent's change to a protected file does not vouch for that change.
  const isTheirs = ({ id, check, path, weight }: GateFinding): boolean =>
    !earlier.some((each) => each.id === id || (weight === 'stop' && each.check === check && each.path === path));
  const paths = (await hub.changedPaths(before, after)).filter((path) => path !== planPath);
  const subjects =
    commits.length === 0
      ? ''
      : await hub.git.text(['log', '--no-walk=unsorted', '--format=%s', ...commits.slice(-SUBJECTS_KEPT)]);
  return {
    paths: paths.slice(0, PATHS_KEPT),
    subjects: subjects
      .split('\n')
      .filter(Boolean)
      .map((subject) => oneLine(subject, 200)),
    // A secret is a slip whoever commits it, and the other findings that no reason can pass are not opinions either.
    findings: later.filter(
      (finding) => isTheirs(finding) && ['review', 'stop'].includes(finding.weight) && finding.check !== 'secret',
    ),
  };
}
