import { posix } from 'node:path';
import type { Files } from './files.js';
import type { Presets } from './presets.js';
import type { Project } from './projects.js';
import { newest, versionOf } from './versions.js';

export const OWN_DOCKERFILE = 'koryluspilot.Dockerfile';

/** `text` is there when pilot is to write the file. */
export type ImageChoice = { image: string } | { dockerfile: string; text?: string };

/** One image with every toolchain of the projects. */
export function imageFor(projects: readonly Project[], files: Files, { toolchains }: Presets): ImageChoice | null {
  const [base, ...others] = Object.entries(toolchains).flatMap(([name, toolchain]) => {
    const dirs = projects.filter(({ manager }) => manager.toolchain === name).map(({ dir }) => dir);
    const version = newest(dirs.map((dir) => versionOf(toolchain, files, dir)));
    return dirs.length === 0 ? [] : { ...toolchain, image: toolchain.image.replace('{version}', version) };
  });
  if (base === undefined) return null;
  if (others.length === 0) return { image: base.image };
  const lines = [
    '# The toolchains for the sandboxes of pilot. The images share one Debian release, so their files fit together.',
    `FROM ${base.image}`,
    ...others.flatMap(({ image, copy, image_env }) => [
      ...copy.map((folder) => `COPY --from=${image} ${folder} ${folder}`),
      ...image_env.map((setting) => `ENV ${setting}`),
    ]),
    'RUN ldconfig',
  ];
  return { dockerfile: OWN_DOCKERFILE, text: `${lines.join('\n')}\n` };
}

/** Dockerfiles that seem to be for development. A plain `Dockerfile` is usually for production, and lacks the tools. */
export function devDockerfiles(files: Files): string[] {
  return files
    .own('*Dockerfile*', '*.dockerfile')
    .filter((path) => !posix.basename(path).endsWith('ignore'))
    .filter((path) => /(^|[/._-])(dev|devcontainer|development|local|ci|test|koryluspilot)([/._-]|$)/i.test(path));
}
