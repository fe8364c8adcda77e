import { groupBy } from '../../support/group.js';
import { counted } from '../../support/text.js';
import type { CheckContext, Observation } from '../checks/check.js';
import { casesOf, changedCases, livesOnIn } from '../languages/substance.js';
import { idOf, type Ledger, passedIn, type TestResult, without } from '../ledger/ledger.js';
import { isResultOf, ownNameOf, partsOf } from './names.js';
import type { FollowRenames } from './renames.js';

/** The tests that passed before the task and no longer do, unless they were renamed, merged or split. */
export function lostTests(
  before: Ledger,
  after: Ledger,
  follow: FollowRenames,
  { sources }: CheckContext,
): Observation[] {
  const [was, is] = [passedIn(before), passedIn(after)];
  const gained = without(is, was);
  const takeHeir = (fits: (test: TestResult) => boolean): boolean => {
    const index = gained.findIndex(fits);
    return index !== -1 && gained.splice(index, 1).length > 0;
  };
  const missing = without(was, is);
  if (missing.length === 0) return [];
  const running = changedCases(sources, 'after').filter((each) => is.some(isResultOf(each)));
  // Where no case can be told by its name, as with JUnit's display names, any new test shows that they run.
  const livesOn = livesOnIn(
    running.length > 0 || gained.length === 0 ? running : changedCases(sources, 'after'),
    sources,
  );
  const rewritten = changedCases(sources, 'before').map((each) => ({
    ...each,
    body: follow(each.body),
    gave: isResultOf(each),
  }));
  const known = casesOf(sources, 'before').map((each) => ({ ...each, gave: isResultOf(each) }));
  const names = missing.flatMap(partsOf).flatMap((name) => [name, name.replaceAll('_', ' ')]);

  const lost = missing
    .filter((test) => !takeHeir((heir) => ownNameOf(heir) === ownNameOf(test)))
    .filter((test) => {
      const old = rewritten.filter(({ gave }) => gave(test));
      if (old.length > 0) return !old.every((each) => livesOn(each, names));
      // Its name is made at run time, or from a table beside it.
      const source = known.find(({ gave }) => gave(test));
      return !takeHeir(
        (heir) => heir.suite === test.suite && (source?.gave(heir) ?? !running.some((each) => isResultOf(each)(heir))),
      );
    });
  const fileOf = (test: TestResult): string => known.find(({ gave }) => gave(test))?.file ?? '';
  return [...groupBy(lost, fileOf)].map(([path, tests]) => ({
    path: path || null,
    message: `${counted(tests.length, 'test')} that passed before this task no longer ${tests.length === 1 ? 'runs or passes' : 'run or pass'}.`,
    evidence: tests.map(idOf),
    content: tests.map(idOf).sort(),
  }));
}
