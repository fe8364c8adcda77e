import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { Credential } from '../agents/access.js';
import type { AgentFailure, Spend } from '../agents/events.js';
import { renderPrompt } from '../agents/prompts.js';
import { resultJsonSchema, type WorkResult } from '../agents/results.js';
import { type AttemptOutcome, runAgent } from '../agents/run-agent.js';
import type { RoleConfig } from '../config/config.js';
import type { Clone } from '../hub/clone.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { scriptedModel } from '../script/model.js';
import { type Lock, tryLock } from '../state/lock.js';
import { startedTask } from '../state/queries.js';
import type { AttemptAction } from './actions.js';
import type { Context } from './context.js';
import { promptView } from './prompt-view.js';
import { nextLog, roleNamed } from './scenes.js';
import { prepareWorkplace } from './workplace.js';

export interface Attempted<Result> {
  reply: { result: Result } | { failure: AgentFailure };
  spend: Spend | null;
  sandbox: Sandbox;
  clone: Clone;
  /** What the clone started from. */
  commit: string;
}

/** One agent call, from an empty sandbox to a result that fits `schema`. `scripted` is what a silent script returns. */
export async function attempt<Result extends WorkResult>(
  action: AttemptAction,
  schema: z.ZodType<Result>,
  scripted: Result,
  context: Context,
): Promise<Attempted<Result>> {
  const { task, step, conversation } = action;
  const { config, observer, signal } = context;
  const role = roleNamed(action.role, config);
  await waitForTurn(action, context);

  const state = context.state();
  const log = nextLog(startedTask(state, task), `${step}.jsonl`, context);
  const logFile = join(context.repository.root, log);
  await mkdir(dirname(logFile), { recursive: true });
  const { room, clone, commit, planCopy } = await prepareWorkplace(task, role, context);
  const prompt = renderPrompt(step, state.inputs.prompts, await promptView(action, planCopy, context));

  const signIn = await holdSignIn(role, context);
  try {
    context.record({ type: 'attempt_started', task, step, role: role.name, tool: role.tool, log });
    const { ending, spend } = await runAgent({
      ...room,
      role,
      credential: credentialOf(role, action, scripted, context),
      effort: step === 'rework' || step === 'fix' ? role.fixEffort : role.effort,
      prompt,
      resultSchema: resultJsonSchema(schema),
      conversation,
      env: { PILOT_TASK: task, PILOT_STEP: step },
      logFile,
      limits: config.limits,
      signal,
      onEvent(event): void {
        if (event.type === 'conversation') context.record({ type: 'conversation_known', task, conversation: event.id });
        observer.agentActed(event);
      },
    });
    return { reply: checked(ending, schema), spend, sandbox: room.sandbox, clone, commit };
  } finally {
    await signIn?.release();
  }
}

function checked<Result>(ending: AttemptOutcome['ending'], schema: z.ZodType<Result>): Attempted<Result>['reply'] {
  if (ending.type === 'failed') return { failure: ending.failure };
  const { data, error } = schema.safeParse(ending.value);
  if (error === undefined) return { result: data };
  const message = `The result does not fit its schema:\n${z.prettifyError(error).slice(0, 2000)}`;
  return { failure: { cause: 'no_result', message } };
}

async function waitForTurn({ notBefore }: AttemptAction, { clock, observer, signal }: Context): Promise<void> {
  if (notBefore === null || notBefore <= clock.now()) return;
  observer.waiting(notBefore, 'before the next attempt');
  await clock.waitUntil(notBefore, signal);
}

/** A sign-in's refresh token works once, so two attempts that shared it would sign each other out. */
async function holdSignIn(role: RoleConfig, { sandboxes, observer, clock, signal }: Context): Promise<Lock | null> {
  const subject = sandboxes.signInLockOf(role);
  if (subject === undefined) return null;
  for (let lock = await tryLock(subject); ; lock = await tryLock(subject)) {
    if (lock !== null) return lock;
    observer.doing(`waiting for another run to finish with the sign-in of ${role.name}`);
    await clock.waitUntil(clock.now() + 1000, signal);
  }
}

function credentialOf(role: RoleConfig, action: AttemptAction, scripted: WorkResult, context: Context): Credential {
  const { model } = context;
  if ('credentials' in model) return model.credentials.get(role.name) ?? { kind: 'login' };
  const { task, step } = action;
  const { attempts } = startedTask(context.state(), task).work;
  const playedBefore = attempts.filter((each) => each.step === step && each.outcome !== null).length;
  const cue = { tool: role.tool, task, step, playedBefore, defaultResult: scripted };
  return { kind: 'scripted', route: scriptedModel(model.script, cue) };
}
