import { mkdir } from 'node:fs/promises';
import { completeResult, defaultWorkResult, type PlanResult, planResultSchema } from '../agents/results.js';
import { projectOf } from '../config/read.js';
import { type Entry, type Event, JOURNAL_FORMAT } from '../core/format/events.js';
import type { AttemptSpec } from '../core/policy/actions.js';
import { nextAttempt } from '../core/policy/retry.js';
import { fold, initialState } from '../core/state/fold.js';
import { makeRunsDir } from '../store/copies.js';
import { stamped } from '../store/journal.js';
import { DRAFT, foldersOf } from '../store/places.js';
import { PilotError } from '../support/errors.js';
import type { Context, Machine } from './context.js';
import { holdingRun } from './holding.js';
import { admit } from './loop/admit.js';
import { readSettings, snapshotOf } from './open/inputs.js';
import { gatherResources } from './open/resources.js';
import { withFallbacks } from './roles.js';
import { openHub, withContext } from './session.js';
import { attempt, finished } from './steps/attempt.js';

export interface Goal {
  goal: string;
  configPath: string;
  script: string | null;
}

/** Has the designer write a plan. It is one step with nothing to resume, so its events stay in memory. */
export function draftPlan({ goal, configPath, script }: Goal, machine: Machine): Promise<PlanResult> {
  const { repository, clock } = machine;
  const folders = foldersOf(repository, DRAFT);
  return holdingRun(folders, async () => {
    const settings = await readSettings(repository.root, configPath);
    const { config } = settings;
    const resources = await gatherResources(config, script, machine, withFallbacks('designer', config));
    const project = projectOf(config, repository.root);
    const hub = await openHub(project, machine, config);
    const source = config.baseBranch ?? (await repository.currentBranch());
    const base = {
      branch: 'draft',
      source,
      commit: await repository.sendToHub(hub, source, 'refs/pilot/draft', config.hub.upstream),
    };
    const plan = { title: goal, design: goal, constraints: '', items: [], leftOut: [], tasks: [], warnings: [] };
    const inputs = snapshotOf(
      { plan: { ...plan, dialect: 'korylus', language: 'en' }, text: goal, documents: [] },
      settings,
    );
    const run = {
      name: DRAFT,
      project,
      planPath: '',
      script,
      mode: { jobs: 1, keepGoing: false },
      base,
      inputs: { ...inputs, ticks: 'in_place' },
    } as const;
    const at = new Date(clock.now()).toISOString();
    const journal = {
      run: folders,
      state: initialState({ at, type: 'run_started', format: JOURNAL_FORMAT, ...run }),
      append(...events: Event[]): Entry[] {
        const entries = events.map((event) => stamped(event, clock.now));
        journal.state = entries.reduce(fold, journal.state);
        return entries;
      },
    };
    makeRunsDir(repository);
    await mkdir(folders.record, { recursive: true });
    return withContext({ journal, hub, config, resources, deadline: null }, machine, (context) =>
      design(goal, context),
    ).finally(() => resources.runtime?.discard(project, DRAFT));
  });
}

async function design(goal: string, context: Context): Promise<PlanResult> {
  const silent = {
    ...defaultWorkResult(),
    title: goal,
    assumptions: [],
    open_questions: [],
    design: '',
    constraints: [],
    tasks: [{ title: goal }],
  };
  const found: PlanResult[] = [];
  const step = async (spec: AttemptSpec): Promise<Event[]> => {
    const { reply, ...tally } = await attempt(
      spec,
      planResultSchema,
      planResultSchema.parse(completeResult(silent)),
      context,
    );
    if ('result' in reply && reply.result.tasks.length > 0) {
      found.push(reply.result);
      return [];
    }
    const failure =
      'failure' in reply
        ? reply.failure
        : ({ cause: 'no_result', message: `It gave no task. ${reply.result.summary}` } as const);
    return [finished(spec, tally, { kind: 'failed', failure })];
  };
  while (found[0] === undefined) {
    const action = nextAttempt(null, 'plan', 'designer', context.state());
    if (action.kind === 'stop') {
      const { summary, evidence, reason } = action.stop;
      throw new PilotError(
        [summary, ...evidence].join('\n'),
        reason === 'auth' ? 'Sign in with `pilot login designer`.' : 'Mend that, and try again.',
      );
    }
    const result = action.kind === 'attempt' ? await admit(action, step, context) : [];
    if (Array.isArray(result)) result.forEach(context.record);
    else await context.clock.waitUntil(result.notBefore, context.signal);
  }
  return found[0];
}
