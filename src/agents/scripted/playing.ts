import { randomBytes } from 'node:crypto';
import { PilotError } from '../../support/errors.js';
import { mcpToolIn, NotOffered } from './offered-tools.js';
import type { ScriptTurn, Use } from './script.js';
import type { Action, Frame, ModelCall } from './wire.js';

/** Its message goes on from "The script expects", and neither it nor the cure has a full stop. */
export class Unmet extends PilotError {}

/** How far the actions of one turn are: its command, and then what it uses. */
export class Playing {
  /** Retries repeat requests, and a resumed conversation holds earlier calls. Only this id tells how far the turn is. */
  readonly #callId = `call_${randomBytes(12).toString('hex')}`;
  readonly #subagentPrompt = `Do your part in the rehearsal ${randomBytes(6).toString('hex')}.`;
  readonly #steps: (Use | { shell: string; expect?: undefined })[];
  #done = 0;
  #hasSeenExpected = false;

  constructor({ shell, use = [] }: ScriptTurn) {
    this.#steps = [...(shell === undefined ? [] : [{ shell }]), ...use];
  }

  /** Hears every call. Gives the reply to one that is no part of the main conversation. */
  aside(call: ModelCall, body: string): Frame[] | null {
    const expected = this.#steps[this.#done]?.expect;
    this.#hasSeenExpected ||= expected !== undefined && body.includes(JSON.stringify(expected).slice(1, -1));
    const isSubagent = body.includes(this.#subagentPrompt) && !body.includes(this.#callId);
    return isSubagent || call.tools.length === 0 ? call.prose('Done.') : null;
  }

  /** Null once all have ended. */
  next(call: ModelCall): Frame[] | null {
    for (const step of this.#steps.slice(this.#done)) {
      const frames = this.#play(step, call);
      if (frames !== null) return frames;
      if (step.expect !== undefined && !this.#hasSeenExpected)
        throw new Unmet(
          `its use to show the model ${JSON.stringify(step.expect)}, and it does not`,
          'See `pilot logs`',
        );
      this.#hasSeenExpected = false;
      this.#done++;
    }
    return null;
  }

  #play(step: Use | { shell: string }, call: ModelCall): Frame[] | null {
    try {
      const id = `${this.#callId}_${this.#done}x`;
      if (!('mcp' in step)) return call.act(id, 'subagent' in step ? { ...step, prompt: this.#subagentPrompt } : step);
      const { mcp, tool, input = {} } = step;
      if (tool !== undefined) return call.act(id, { mcp, tool, input } satisfies Action);
      mcpToolIn(call.tools, step);
      return null;
    } catch (error) {
      if (!(error instanceof NotOffered)) throw error;
      throw new Unmet(
        `the agent to have ${error.message}, and it does not`,
        "Check the role's abilities and the base branch",
      );
    }
  }
}
