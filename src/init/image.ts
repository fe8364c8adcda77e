import { posix } from 'node:path';
import type { Files } from './files.js';
import { loadPresets, type Presets } from './presets.js';
import { findProjects, type Project } from './projects.js';
import { newest, versionOf } from './versions.js';

export const OWN_DOCKERFILE = 'koryluspilot.Dockerfile';

/** `text` is there when pilot is to write the file. */
export type ImageChoice = { image: string } | { dockerfile: string; text?: string };

/** The image that has the repository's toolchains, whatever its devcontainer says. Null when it has no known project. */
export function toolchainImage(files: Files): ImageChoice | null {
  const presets = loadPresets();
  return imageFor(findProjects(files, presets), files, presets);
}

/** One image with every toolchain of the projects. */
export function imageFor(projects: readonly Project[], files: Files, { toolchains }: Presets): ImageChoice | null {
  const all = Object.entries(toolchains).flatMap(([name, toolchain]) => {
    const own = projects.filter(({ manager }) => manager.toolchain === name);
    const version = newest(own.map(({ dir }) => versionOf(toolchain, files, dir)));
    const images = new Set(own.map(({ manager }) => manager.image));
    return [...images].map((image) => ({
      ...toolchain,
      image: (image?.name ?? toolchain.image).replace('{version}', version),
      copy: image?.copy ?? toolchain.copy,
      image_env: image?.env ?? toolchain.image_env,
    }));
  });
  const [base, ...others] = all;
  if (base === undefined) return null;
  const additions = [
    ...others.flatMap(({ image, copy, copy_writable, image_env }) => [
      ...copy.map((folder) => `COPY --from=${image} ${folder} ${folder}`),
      ...copy_writable.map((folder) => `COPY --from=${image} --chown=1000:1000 ${folder} ${folder}`),
      ...image_env.map((setting) => `ENV ${setting}`),
    ]),
    ...all.flatMap(({ image_lines }) => image_lines),
  ];
  if (additions.length === 0) return { image: base.image };
  const lines = ['# The toolchains for the sandboxes of pilot.', `FROM ${base.image}`, ...additions, 'RUN ldconfig'];
  return { dockerfile: OWN_DOCKERFILE, text: `${lines.join('\n')}\n` };
}

/** Dockerfiles that seem to be for development. A plain `Dockerfile` is usually for production, and lacks the tools. */
export function devDockerfiles(files: Files): string[] {
  return files
    .own('*Dockerfile*', '*.dockerfile')
    .filter((path) => !posix.basename(path).endsWith('ignore'))
    .filter((path) => /(^|[/._-])(dev|devcontainer|development|local|ci|test|koryluspilot)([/._-]|$)/i.test(path));
}
