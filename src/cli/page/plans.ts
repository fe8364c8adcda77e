import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { phaseOf } from '../../core/policy/phase.js';
import { restoreOwnFiles } from '../../git/own-files.js';
import { Repository } from '../../git/repository.js';
import { Reporter } from '../../report/reporter.js';
import type { ServedPlan } from '../../report/server/visit.js';
import type { RunView } from '../../report/view.js';
import { sendReply } from '../../run/send-reply.js';
import { openHub } from '../../run/session.js';
import { viewOf } from '../../run/view.js';
import { keyOf, runsOnMachine } from '../../store/all-plans.js';
import { lookAt } from '../../store/live-run.js';
import { documentsOf } from '../../store/page-answers.js';
import type { Checkout } from '../../store/places.js';
import { dataDir } from '../data-dir.js';

/** Finds the plan of a key, anywhere on this machine. */
export function planFinder(here: Checkout): (key: string) => Promise<ServedPlan | null> {
  const known = new Map<string, { project: string; plan: ServedPlan }>();
  return async (key) => {
    const run = runsOnMachine(dataDir(), here).find((each) => keyOf(each) === key);
    const project = run && (await lookAt(run))?.state.project;
    if (run === undefined || project === undefined) return null;
    if (known.get(key)?.project === project) return known.get(key)?.plan ?? null;

    const repository = await Repository.around(run.root, process.env);
    const plan: ServedPlan = {
      reporter: new Reporter(repository, await openHub(project, { dataDir: dataDir(), env: process.env })),
      async look(): Promise<RunView | null> {
        const live = await lookAt(run);
        return live && viewOf(live, phaseOf(live.state, live.isRunning, Date.now()));
      },
      async restoreAnswers({ state, config }): Promise<void> {
        if (!existsSync(join(run.root, state.reports.at(-1)?.path ?? '')))
          await restoreOwnFiles(repository, documentsOf(state, config));
      },
      send: (view, message, id) => sendReply(repository, view, message, id),
    };
    known.set(key, { project, plan });
    return plan;
  };
}
