import { posix } from 'node:path';
import { asTable, type Table } from '../../config/unchecked.js';
import { type Files, folderAt } from '../files.js';
import { type ImageChoice, OWN_DOCKERFILE } from '../image.js';
import type { ProjectPlan } from '../plan/project-plan.js';
import { PRESETS } from '../presets.js';
import { plainVariables } from '../services/read.js';

interface Described {
  file: string;
  spec: Table;
  /** The compose service that the editor works in, and the file that its paths start from. */
  own: Table;
  composeFile: string | undefined;
}

interface Build {
  dockerfile: string;
  context: string;
  args: Record<string, string>;
  target: string | null;
}

interface Outcome {
  choice: ImageChoice | null;
  notes: string[];
}

const NEEDS_BUILDKIT =
  /^\s*(RUN\s+--(mount|network|security)|(COPY|ADD)\s.*--(link|chmod|parents|exclude)|(RUN|COPY)\s+<<)/im;
const VERSION_MANAGER = /\/(mise|asdf|nix|devbox)\b/;

/** The devcontainer's image, or null with the reason where it would not serve. */
export function devcontainerImage(described: Described, plans: readonly ProjectPlan[], files: Files): Outcome {
  const build = buildOf(described);
  const image = String(described.spec.image ?? described.own.image ?? '');
  const text = build === null ? '' : files.text(build.dockerfile);
  if (build === null && !/^\w[\w./:@-]*$/.test(image)) return unusable('the file names none that pilot can read');
  if (build !== null && text === '') return unusable(`git does not track ${build.dockerfile}`);
  if (build?.context.startsWith('..')) return unusable('it is built from a folder outside the repository');
  if (NEEDS_BUILDKIT.test(text)) return unusable(`${build?.dockerfile} needs BuildKit`);

  const contents = build === null ? image : text.replace(/^\s*#.*/gm, '');
  const features = Object.keys(asTable(described.spec.features));
  // Such an image has what its name says, and no more.
  const isBare =
    build === null &&
    (/(^|\/)(base|debian|ubuntu|alpine)(:|$)/.test(image) ||
      Object.values(PRESETS.toolchains).some(({ provided_by }) => posix.basename(image).search(provided_by) === 0));
  const lacking = [...new Set(plans.map(({ manager }) => manager.toolchain))].filter((name) => {
    const provides = (text: string): boolean => text.search(PRESETS.toolchains[name]?.provided_by ?? name) >= 0;
    const isAdded = features.some((id) => provides(id) || VERSION_MANAGER.test(id));
    return !provides(contents) && (isBare || isAdded);
  });
  if (lacking.length > 0)
    return unusable(`${features.length === 0 ? '' : 'without its features '}it lacks ${lacking.join(' and ')}`);
  if (build === null) return { choice: { image }, notes: [] };
  const adapted = adapt(text, build);
  if (adapted === text) return { choice: { dockerfile: build.dockerfile }, notes: [] };
  return {
    choice: { dockerfile: OWN_DOCKERFILE, text: adapted },
    notes: [`${OWN_DOCKERFILE} is a copy of ${build.dockerfile} with its arguments, target and context written in.`],
  };
}

function unusable(reason: string): Outcome {
  return { choice: null, notes: [`Its image was not taken: ${reason}.`] };
}

function buildOf({ file, spec, own, composeFile }: Described): Build | null {
  const given =
    composeFile === undefined
      ? { dockerfile: spec.dockerFile, context: spec.context, ...asTable(spec.build) }
      : own.build;
  const { dockerfile, context = '.', args, target } = asTable(typeof given === 'string' ? { context: given } : given);
  if (given === undefined || (composeFile === undefined && dockerfile === undefined)) return null;
  const from = posix.dirname(composeFile ?? file);
  const folder = folderAt(from, String(context));
  return {
    // Compose looks for it in the context, and devcontainer.json beside itself.
    dockerfile: posix.join(composeFile === undefined ? from : folder, String(dockerfile ?? 'Dockerfile')),
    context: folder,
    args: plainVariables(args),
    target: typeof target === 'string' ? target : null,
  };
}

/** pilot builds a Dockerfile's last stage from the repository's top, with no arguments. */
function adapt(text: string, { context, args, target }: Build): string {
  const stages = text.split(/^(?=FROM\s)/im);
  const last = stages.findIndex((stage) => /^FROM\s.*\sAS\s+(\S+)/i.exec(stage)?.[1] === target);
  return (last < 0 ? stages : stages.slice(0, last + 1))
    .join('')
    .replace(/^ARG\s+(\w+)(=.*)?$/gim, (line, name: string) =>
      Object.hasOwn(args, name) ? `ARG ${name}=${JSON.stringify(args[name])}` : line,
    )
    .replace(/^((?:COPY|ADD)(?:\s+--\S+)*\s+)((?:.*\\\n)*.*)/gim, (line, head: string, rest: string) => {
      if (context === '.' || head.includes('--from')) return line;
      const paths = rest.match(rest.startsWith('[') ? /(?<=[[,]\s*")[^"]+/g : /[^\s\\]+/g) ?? [];
      const moved = paths.map((path, index) =>
        index === paths.length - 1 || path.includes('://') ? path : posix.join(context, path),
      );
      return head + JSON.stringify(moved);
    });
}
