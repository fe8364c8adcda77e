import { join } from 'node:path';
import { z } from 'zod';
import type { Credential } from '../../agents/credentials.js';
import { type AgentCallResult, runAgent } from '../../agents/run-agent.js';
import { type ScriptedAttempt, scriptedModel } from '../../agents/scripted/model.js';
import type { RoleConfig } from '../../config/config.js';
import { TOOLS } from '../../config/tools.js';
import type { AgentFailure } from '../../core/format/attempts.js';
import type { Event } from '../../core/format/events.js';
import type { AttemptOutcome, Pin } from '../../core/format/records.js';
import type { WorkResult } from '../../core/format/results.js';
import type { AttemptSpec } from '../../core/policy/actions.js';
import { failureOf } from '../../core/state/attempts.js';
import { allAttempts, historyOf } from '../../core/state/queries.js';
import { spentIn } from '../../core/state/spend.js';
import type { Attempt } from '../../core/state/state.js';
import type { Clone } from '../../gate/clone.js';
import type { Sandbox } from '../../sandbox/sandbox.js';
import { makeRunsDir } from '../../store/copies.js';
import { resourcesOf, warnOnce } from '../abilities.js';
import { callSettings, subjectOf } from '../call-settings.js';
import type { Context } from '../context.js';
import { nextLog } from '../deps.js';
import { promptsFor } from '../prompts/attempt-prompts.js';
import { accountOf, roleNamed } from '../roles.js';
import { startWatching } from '../workspace/watching.js';
import { prepareWorkspace } from '../workspace/workspace.js';
import { withScreenshots } from './screenshots.js';

export interface Attempted<Result> extends Pick<AgentCallResult, 'spend' | 'toolCalls'> {
  reply: { result: Result } | { failure: AgentFailure };
  sandbox: Sandbox;
  clone: Clone;
  /** What the clone started from. */
  commit: string;
}

const WRITING_STEPS = ['implement', 'rework', 'fix', 'amend'];

/** One agent call, from an empty sandbox to a result that fits `schema`. `scripted` is what a silent script returns. */
export async function attempt<Result extends WorkResult>(
  spec: AttemptSpec,
  schema: z.ZodType<Result>,
  scripted: WorkResult & Record<string, unknown>,
  context: Context,
): Promise<Attempted<Result>> {
  const { id, task, step, standsInFor, commit } = spec;
  const { config, observer, meter, signal } = context;
  const role = roleNamed(spec.role, config);
  const state = context.state();
  const log = nextLog(task, `${step}.jsonl`, context);
  const logFile = join(context.repository.root, log);
  const workspace = await prepareWorkspace(spec, role, context);
  const { opened, clone, standby } = workspace;
  const { wholeText, putCopy, ...prompts } = await promptsFor(spec, schema, workspace, context);
  const isScripted = 'script' in context.model;
  const account = accountOf(role, isScripted);
  const resources = await resourcesOf(role, opened, context);
  const endWatching = await startWatching(context.sandboxes.lane, context);

  const measurement = meter.measure(account, step);
  let hasReadings = false;
  const unmet = new AbortController();
  context.record({ type: 'attempt_started', id, task, step, role: role.name, standsInFor, tool: role.tool, log });
  const { ending, spend, toolCalls } = await runAgent({
    ...opened,
    ...callSettings(spec, role, meter.stepsUnderWay - 1, context),
    credential: credentialOf(
      role,
      spec,
      { defaultResult: scripted, wholeText, onUnmet: (error) => unmet.abort(error) },
      context,
    ),
    ...prompts,
    prepare: putCopy,
    standby,
    resources,
    judges: async () => (WRITING_STEPS.includes(step) ? [] : context.hub.changedPaths(state.base.commit, commit)),
    spentBefore: spentIn(spec.conversation, state),
    conversation: spec.conversation,
    logFile,
    // After a `git clean`, the log would otherwise show among the person's untracked files.
    beforeLogging: () => makeRunsDir(context.repository),
    signal,
    onEvent(event): void {
      if (event.type === 'conversation')
        context.record({ type: 'conversation_known', id, task, conversation: event.id });
      if (event.type === 'quota') measurement.take(event.readings);
      if (event.type === 'notice' && event.isWarning) warnOnce(event.text, context);
      hasReadings ||= event.type === 'quota';
      observer.agentActed(event);
    },
  });
  const isComplete = ending.type === 'result';
  measurement.finish(isComplete);
  // Not a failed attempt: a retry's prompt would quote the missing text, and so meet the expectation.
  unmet.signal.throwIfAborted();
  if (isComplete && !hasReadings && !isScripted && account === role.tool && TOOLS[role.tool].reportsQuota)
    meter.warnOfUnknown(account, 'Its last step reported none.');
  const failure = await endWatching();
  const given = failure === null ? checked(ending, schema) : { failure };
  const reply = 'result' in given ? { result: await withScreenshots(given.result, opened.sandbox, context) } : given;
  return { reply, spend, toolCalls, sandbox: opened.sandbox, clone, commit };
}

/** The event that ends an attempt. */
export function finished(
  { id, task }: AttemptSpec,
  { spend, toolCalls }: Pick<Attempted<unknown>, 'spend' | 'toolCalls'>,
  outcome: AttemptOutcome,
  pin: Pin | null = null,
): Event {
  return { type: 'attempt_finished', id, task, outcome, pin, spend, toolCalls: toolCalls.worked + toolCalls.failed };
}

function checked<Result>(ending: AgentCallResult['ending'], schema: z.ZodType<Result>): Attempted<Result>['reply'] {
  if (ending.type === 'failed') return { failure: ending.failure };
  const { data, error } = schema.safeParse(ending.value);
  if (error === undefined) return { result: data };
  const message = `The result does not fit its schema:\n${z.prettifyError(error).slice(0, 2000)}`;
  return { failure: { cause: 'no_result', message } };
}

function credentialOf(
  role: RoleConfig,
  spec: AttemptSpec,
  scripted: Pick<ScriptedAttempt, 'defaultResult' | 'wholeText' | 'onUnmet'>,
  context: Context,
): Credential {
  const { model } = context;
  if ('credentials' in model) return model.credentials.get(role.name) ?? { kind: 'login' };
  const { task, step } = spec;
  const { round } = historyOf(context.state(), task);
  const attempts = allAttempts(context.state()).filter((each) => each.task === task);
  const subject = subjectOf(spec, context.state());
  const counts = (each: Attempt): boolean => subject === (task ?? '') || each.round === round;
  const playedBefore = attempts.filter(
    (each) => each.step === step && each.outcome !== null && failureOf(each)?.cause !== 'overtaken' && counts(each),
  ).length;
  const cue = { tool: role.tool, task: subject, step, playedBefore, ...scripted };
  return { kind: 'scripted', route: scriptedModel(model.script, cue) };
}
