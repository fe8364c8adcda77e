import { resultJsonSchema, reviewResultSchema, workResultSchema } from '../../agents/results.js';
import { Standby } from '../../agents/standby.js';
import type { RoleConfig } from '../../config/config.js';
import { resourcesOf } from '../abilities.js';
import { callSettings } from '../call-settings.js';
import type { Context } from '../context.js';
import { foreseenSystemPrompt, type PromptPlace } from '../prompts/attempt-prompts.js';

/** The first attempt at a step that should come next. */
export interface ForeseenCall {
  task: string;
  step: 'implement' | 'review';
  role: RoleConfig;
}

/** Null where nothing of the call can be done ahead. */
export async function standByFor(call: ForeseenCall, place: PromptPlace, context: Context): Promise<Standby | null> {
  const { step, role } = call;
  const { opened } = place;
  const { model, meter } = context;
  const credential = 'script' in model ? 'scripted' : (model.credentials.get(role.name)?.kind ?? 'login');
  if (!Standby.isPossible(role, credential)) return null;
  const outline = {
    ...callSettings(call, role, meter.stepsUnderWay, context),
    sandbox: opened.sandbox,
    systemPrompt: await foreseenSystemPrompt(step, role, place, context),
    resultSchema: resultJsonSchema(step === 'review' ? reviewResultSchema : workResultSchema),
    resources: await resourcesOf(role, opened, context),
    conversation: null,
  };
  return Standby.for(outline, credential);
}
