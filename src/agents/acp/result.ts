import { z } from 'zod';
import { messageOf } from '../../support/errors.js';
import { parseJson } from '../../support/json.js';

// The protocol has no field for a result's schema, so the agent is asked for one in words.

const STARTS_TRIED = 50;

export function resultInstructions(schema: object): string {
  return `## The structured result

When the work is done, your last message must be one JSON object and nothing else. Give every field, with "" or [] where
you have nothing to say. This is its JSON Schema:

${JSON.stringify(schema)}`;
}

/** The result in an agent's last message, or what to tell the agent about it. */
export function resultIn(message: string, schema: object): { value: unknown } | { complaint: string } {
  const value = lastObjectIn(message);
  if (value === undefined) return { complaint: whyUnread(message) };
  const { error } = z.fromJSONSchema(schema as z.core.JSONSchema.JSONSchema).safeParse(value);
  if (error === undefined) return { value };
  return { complaint: `The result does not fit its schema:\n${z.prettifyError(error).slice(0, 2000)}` };
}

export function reminderOf(complaint: string): string {
  return `${complaint}\nFinish any work that is left. Then send the structured result: one JSON object, and nothing else.`;
}

/** Models put a sentence before it, or a code fence around it. */
function lastObjectIn(message: string): unknown {
  const end = message.lastIndexOf('}') + 1;
  const starts = [...message.slice(0, end).matchAll(/\{\s*"/g)].slice(0, STARTS_TRIED);
  return starts.map(({ index }) => parseJson(message.slice(index, end))).find((value) => value !== undefined);
}

/** A model that is told only that there was no object sends the same broken one again. */
function whyUnread(message: string): string {
  const object = /\{\s*".*/s.exec(message)?.[0].replace(/\}[^}"]*$/, '}');
  try {
    JSON.parse(object ?? '{}');
    return 'The last message held no JSON object.';
  } catch (error) {
    return `The result is not valid JSON: ${messageOf(error)}`;
  }
}
