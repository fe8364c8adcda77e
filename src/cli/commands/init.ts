import { existsSync } from 'node:fs';
import { lstat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CONFIG_FILE } from '../../config/file.js';
import { configJsonSchema, LOCAL_SCHEMA } from '../../config/json-schema.js';
import { parseConfig } from '../../config/parse.js';
import type { Tool } from '../../config/tools.js';
import { writeOwnFile } from '../../git/own-files.js';
import { devcontainerFile } from '../../init/devcontainer/devcontainer.js';
import { Files } from '../../init/files.js';
import { devDockerfiles, type ImageChoice } from '../../init/image.js';
import { type Draft, renderConfig } from '../../init/render.js';
import { survey } from '../../init/survey.js';
import { orElse } from '../../support/debug.js';
import { PilotError } from '../../support/errors.js';
import { counted, plain } from '../../support/text.js';
import { askWhatIsUnknown } from '../init-questions.js';
import { thisRepository } from '../locate.js';
import { fromHere, inRepository } from '../paths.js';
import { table } from '../views/table.js';

export interface InitOptions {
  yes?: boolean;
  image?: string;
  dockerfile?: string;
  implementer?: Tool;
  reviewer?: Tool;
}

export async function init(options: InitOptions): Promise<number> {
  const repository = await thisRepository();
  const { root } = repository;
  await refuseToOverwrite(root, CONFIG_FILE, 'Edit it and run `pilot doctor`, or move it away to start over.');
  const files = new Files(root, await repository.committedFiles());
  const chosen = chosenImage(options, root);

  const { implementer = 'claude', reviewer = 'codex' } = options;
  const surveyed = await survey(files, process.env);
  // A devcontainer has said already which Dockerfile is for development.
  const offers = chosen === null && devcontainerFile(files) === undefined ? devDockerfiles(files) : [];
  const guessed: Draft = { ...surveyed, image: chosen ?? surveyed.image, implementer, reviewer };
  const asks = !options.yes && process.stdin.isTTY && process.stdout.isTTY;
  const draft = asks ? await askWhatIsUnknown(guessed, offers, options) : guessed;

  const text = renderConfig(draft);
  const config = parseConfig(text, `${CONFIG_FILE} (not written)`);
  const unseen = await repository.uncommittedPaths();
  // First, so that a failure here leaves no config in the way of another try.
  await writeOwnFile(repository, LOCAL_SCHEMA, configJsonSchema());
  const written = [CONFIG_FILE];
  if (draft.image !== null && 'text' in draft.image && draft.image.text !== undefined) {
    const { dockerfile } = draft.image;
    await refuseToOverwrite(
      root,
      dockerfile,
      `Run \`pilot init --dockerfile ${fromHere(root, dockerfile)}\` to use it.`,
    );
    await writeFile(join(root, dockerfile), draft.image.text, { flag: 'wx' });
    written.push(dockerfile);
  }
  await writeFile(join(root, CONFIG_FILE), text, { flag: 'wx' });

  const notes = [
    ...draft.notes,
    ...(unseen.length === 0
      ? []
      : [
          `Commit what agents need: ${counted(unseen.length, 'file')}, such as ${unseen[0]}, would not reach them. init reads only files that git tracks.`,
        ]),
    ...(asks ? [] : offers.map((path) => `To work in ${path} instead, name it in sandbox.dockerfile.`)),
    ...(draft.image === null ? ["Set sandbox.image to one with your project's tools."] : []),
    ...(draft.gate.length === 0 ? ['No test command was found. Put yours in gate.commands.'] : []),
    ...(await repository.vet(config).catch(asNote)),
  ];
  const report = [
    draft.found.length === 0 ? 'Found no project of a kind that pilot knows.' : `Found ${draft.found.join(', ')}.`,
    `Wrote ${written.map((path) => fromHere(root, path)).join(' and ')}.`,
    ...notes.map((note) => `Note: ${note}`),
    '\nNext:',
    table(NEXT_STEPS),
  ];
  process.stdout.write(`${plain(report.join('\n'))}\n`);
  return 0;
}

const NEXT_STEPS = [
  ['pilot login implementer', 'once for each role, for all your projects'],
  ['pilot login reviewer', ''],
  ['pilot doctor --fix', 'tries the image, the setup and the gate, and mends the config'],
  ['pilot run plan.md', ''],
];

function chosenImage({ image, dockerfile }: InitOptions, root: string): ImageChoice | null {
  if (dockerfile === undefined) return image === undefined ? null : { image };
  if (existsSync(dockerfile)) return { dockerfile: inRepository(root, dockerfile) };
  throw new PilotError(
    `There is no file ${dockerfile}.`,
    'Give --dockerfile the path of a Dockerfile in this repository.',
  );
}

async function refuseToOverwrite(root: string, path: string, cure: string): Promise<void> {
  if ((await lstat(join(root, path)).catch(orElse(null))) === null) return;
  throw new PilotError(`${fromHere(root, path)} is there already, and init never overwrites.`, cure);
}

function asNote(error: unknown): string[] {
  if (error instanceof PilotError) return [`${error.message} ${error.cure}`];
  throw error;
}
