import type { z } from 'zod';
import { adapters } from '../../agents/adapters.js';
import { type Prompts, renderPrompt } from '../../agents/prompts.js';
import { resultJsonSchema, reviewResultSchema } from '../../agents/results.js';
import type { RoleConfig } from '../../config/config.js';
import type { AttemptSpec } from '../../core/policy/actions.js';
import { hasHeardPrompt } from '../../core/policy/conversation.js';
import { historyOf } from '../../core/state/queries.js';
import type { Attempt } from '../../core/state/state.js';
import type { Clone } from '../../gate/clone.js';
import type { Context } from '../context.js';
import { roleNamed } from '../roles.js';
import { putGateLogs } from '../workspace/gate-logs.js';
import type { SandboxWithBroker } from '../workspace/with-broker.js';
import { promptView, standingView } from './prompt-view.js';

/** Where a prompt will be read. */
export interface PromptPlace {
  opened: SandboxWithBroker;
  /** The path, inside, of the plan's copy. */
  planCopy: string;
}

interface AttemptPrompts extends Prompts {
  resultSchema: object;
  /** The system prompt and the prompt, with nothing left out. */
  wholeText: string;
  /** Writes the file that holds the whole prompt. */
  putCopy(): Promise<unknown>;
}

const PROMPT_COPY = 'prompt.md';
const CHANGING_STEPS = ['fix', 'rework', 'amend'];

/** The `{{#once}}` sections of each role's latest prompt. A new process knows of none, and so sends everything. */
const latest = new WeakMap<SandboxWithBroker, { attempt: string; sections: string[] }>();

/**
 * What an attempt sends, less what its conversation has. A compaction may shorten any message, so the whole prompt also
 * goes into a file, which the system prompt names.
 */
export async function promptsFor(
  spec: AttemptSpec,
  schema: z.ZodType,
  { opened, clone, planCopy }: PromptPlace & { clone: Clone },
  context: Context,
): Promise<AttemptPrompts> {
  const state = context.state();
  const promptCopy = promptCopyIn(opened);
  const view = await promptView(spec, { planCopy, promptCopy, logs: await putGateLogs(spec, clone, context) }, context);
  const earlier = historyOf(state, spec.task).attempts.filter(
    ({ conversation }) => conversation !== null && conversation === spec.conversation,
  );
  const isInReviewForm = keepsReviewForm(spec, earlier, context);
  const render = (once: (text: string) => string): Prompts => {
    const { prompt, systemPrompt } = renderPrompt(spec.step, state.inputs.prompts, view, once);
    return { prompt: isInReviewForm ? prompt + renderPrompt('review_form', {}, view).prompt : prompt, systemPrompt };
  };

  const sections: string[] = [];
  const whole = render((text) => {
    sections.push(text);
    return text;
  });
  const heard = sectionsHeardIn(earlier.at(-1), opened);
  const isResumed = hasHeardPrompt(spec, state);
  latest.set(opened, { attempt: spec.id, sections: isResumed ? heard : sections });
  const { prompt } = isResumed
    ? renderPrompt('resume', {}, view)
    : render((text) => (heard.includes(text) ? '' : text));
  return {
    prompt,
    systemPrompt: whole.systemPrompt,
    resultSchema: resultJsonSchema(isInReviewForm ? reviewResultSchema : schema),
    wholeText: `${whole.systemPrompt}\n${whole.prompt}`,
    putCopy: () => clone.putPrivateFile(PROMPT_COPY, whole.prompt),
  };
}

/** The system prompt of a step that has not begun. It is right unless a template of the person's puts the task into it. */
export async function foreseenSystemPrompt(
  step: AttemptSpec['step'],
  role: RoleConfig,
  { opened, planCopy }: PromptPlace,
  context: Context,
): Promise<string> {
  const view = await standingView(role, { planCopy, promptCopy: promptCopyIn(opened) }, context);
  return renderPrompt(step, context.state().inputs.prompts, view).systemPrompt;
}

function promptCopyIn({ sandbox }: SandboxWithBroker): string {
  return `${sandbox.paths.private}/${PROMPT_COPY}`;
}

/** An attempt that failed before its first tool call may have left no prompt in the conversation. */
function sectionsHeardIn(attempt: Attempt | undefined, opened: SandboxWithBroker): string[] {
  const sent = latest.get(opened);
  if (!attempt?.outcome || sent?.attempt !== attempt.id) return [];
  return attempt.outcome.kind !== 'failed' || attempt.toolCalls > 0 ? sent.sections : [];
}

/**
 * The result's schema comes first in what a vendor caches. With another one, a reviewer that goes on to change files would
 * pay again for all that it has read. Only a CLI that keeps its first system prompt has that cache to lose.
 */
function keepsReviewForm({ step, role }: AttemptSpec, earlier: readonly Attempt[], { config }: Context): boolean {
  const keepsSystemPrompt = adapters[roleNamed(role, config).tool].restate !== undefined;
  return keepsSystemPrompt && earlier[0]?.step === 'review' && CHANGING_STEPS.includes(step);
}
