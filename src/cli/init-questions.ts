import { createInterface } from 'node:readline/promises';
import type { Tool } from '../config/tools.js';
import { PINNED_TOOLS } from '../config/tools.js';
import type { Draft } from '../init/render.js';
import { PilotError } from '../support/errors.js';
import { either, oneLine } from '../support/text.js';

type Ask = (question: string) => Promise<string>;

/** Asks for what no file says. Enter keeps the guess. */
export async function askWhatIsUnknown(
  guessed: Draft,
  dockerfiles: readonly string[],
  given: { implementer?: Tool; reviewer?: Tool },
): Promise<Draft> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new AbortController();
  terminal.once('close', () => closed.abort());
  const ask: Ask = (question) =>
    terminal.question(`${oneLine(question)} `, { signal: closed.signal }).then(
      (answer) => answer.trim(),
      () => {
        throw new PilotError('Nothing was written.', 'Run `pilot init --yes` to take the defaults.');
      },
    );
  try {
    const image = await askForImage(guessed, dockerfiles, ask);
    const run = guessed.gate.length === 0 ? await ask('Which command runs the tests? [none]') : '';
    return {
      ...guessed,
      image,
      gate: run === '' ? guessed.gate : [{ run }],
      implementer: given.implementer ?? (await askForTool('writes the code', guessed.implementer, ask)),
      reviewer: given.reviewer ?? (await askForTool('reviews it', guessed.reviewer, ask)),
    };
  } finally {
    terminal.close();
  }
}

async function askForImage(guessed: Draft, dockerfiles: readonly string[], ask: Ask): Promise<Draft['image']> {
  for (const dockerfile of dockerfiles) {
    if (/^y/i.test(await ask(`Should agents work in the image that ${dockerfile} builds? [y/N]`)))
      return { dockerfile };
  }
  const image = guessed.image === null ? await ask("Which image has the project's tools, and git? [later]") : '';
  return image === '' ? guessed.image : { image };
}

async function askForTool(job: string, usual: Tool, ask: Ask): Promise<Tool> {
  for (;;) {
    const answer = (await ask(`Which agent ${job}, ${either(PINNED_TOOLS)}? [${usual}]`)).toLowerCase() || usual;
    const tool = PINNED_TOOLS.find((each) => each === answer);
    if (tool !== undefined) return tool;
  }
}
