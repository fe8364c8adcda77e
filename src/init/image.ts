import { posix } from 'node:path';
import type { Files } from './files.js';
import { type ProjectPlan, planProjects } from './plan/project-plan.js';
import { imageName, newest, type Version } from './plan/versions.js';
import { PRESETS, type Toolchain } from './presets.js';

export const OWN_DOCKERFILE = 'koryluspilot.Dockerfile';

/** `text` is there when pilot is to write the file. */
export type ImageChoice = { image: string } | { dockerfile: string; text?: string };

/** An image, and the lines that bring its toolchain into another. */
interface Layer {
  image: string;
  copyLines: string[];
  /** Lines that it needs even as the base. */
  ownLines: string[];
}

/** The image that has the repository's toolchains, whatever its devcontainer says. Null when it has no known project. */
export function toolchainImage(files: Files): ImageChoice | null {
  return imageFor(planProjects(files));
}

/** One image with every toolchain of the projects. */
export function imageFor(plans: readonly ProjectPlan[]): ImageChoice | null {
  const layers = Object.entries(PRESETS.toolchains).flatMap(([name, toolchain]) => layersOf(name, toolchain, plans));
  const [base, ...others] = layers;
  if (base === undefined) return null;
  const additions = [...others.flatMap(({ copyLines }) => copyLines), ...layers.flatMap(({ ownLines }) => ownLines)];
  if (additions.length === 0) return { image: base.image };
  const lines = [
    '# The toolchains for the sandboxes of pilot.',
    `FROM ${base.image}`,
    ...new Set(additions),
    'RUN ldconfig',
  ];
  return { dockerfile: OWN_DOCKERFILE, text: `${lines.join('\n')}\n` };
}

/** The version on the image's PATH: the newest of those that the toolchain's projects ask for most firmly. */
export function mainVersion(toolchain: string, plans: readonly ProjectPlan[]): string {
  const versions = plans.filter(({ manager }) => manager.toolchain === toolchain).map(({ version }) => version);
  const tiers: Version['basis'][][] = [['pin', 'range', 'ci', 'minimum'], ['open'], ['default']];
  const firmest = tiers
    .map((tier) => versions.filter(({ basis }) => tier.includes(basis)))
    .find((each) => each.length > 0);
  return newest((firmest ?? []).map(({ number }) => number));
}

/** Whether the project insists on another version than the image's main one. */
export function needsOwnVersion({ manager, version }: ProjectPlan, plans: readonly ProjectPlan[]): boolean {
  const isSatisfied = `${mainVersion(manager.toolchain, plans)}.`.startsWith(`${version.number}.`);
  return (version.basis === 'pin' || version.basis === 'range') && !isSatisfied;
}

/** Where the image has such a project's own version. */
export function ownVersionFolder({ manager, version }: ProjectPlan): string {
  return `/opt/${manager.toolchain}-${version.number}`;
}

/** Dockerfiles that seem to be for development. A plain `Dockerfile` is usually for production, and lacks the tools. */
export function devDockerfiles(files: Files): string[] {
  return files
    .own('*Dockerfile*', '*.dockerfile')
    .filter((path) => !posix.basename(path).endsWith('ignore'))
    .filter((path) => /(^|[/._-])(dev|devcontainer|development|local|ci|test|koryluspilot)([/._-]|$)/i.test(path));
}

function layersOf(name: string, toolchain: Toolchain, plans: readonly ProjectPlan[]): Layer[] {
  const own = plans.filter(({ manager }) => manager.toolchain === name);
  const { movable, copy_writable, image_lines } = toolchain;
  const besideLines = own
    .filter((plan) => movable !== undefined && needsOwnVersion(plan, plans))
    .map(
      (plan) =>
        `COPY --from=${imageName(toolchain.image, plan.version.number, toolchain)} ${movable} ${ownVersionFolder(plan)}`,
    );
  return [...new Set(own.map(({ manager }) => manager.image))].map((special) => {
    const image = imageName(special?.name ?? toolchain.image, mainVersion(name, plans), toolchain);
    const copyLines = [
      ...(special?.copy ?? toolchain.copy).map((folder) => `COPY --from=${image} ${folder} ${folder}`),
      ...copy_writable.map((folder) => `COPY --from=${image} --chown=1000:1000 ${folder} ${folder}`),
      ...(special?.env ?? toolchain.image_env).map((setting) => `ENV ${setting}`),
    ];
    return { image, copyLines, ownLines: [...image_lines, ...besideLines] };
  });
}
