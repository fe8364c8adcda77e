import { posix } from 'node:path';
import type { SandboxConfig } from '../../../config/config.js';
import type { Edit } from '../../../config/edit.js';
import type { Files } from '../../../init/files.js';
import { toolchainImage } from '../../../init/image.js';
import { ImageLacksGit, PackagesUnknown, ProjectImageUnavailable } from '../../../sandbox/docker/errors.js';
import type { Examination } from '../examination.js';
import type { Remedy } from './remedy.js';

export function imageRemedies({ config: { sandbox }, evidence }: Examination, files: Files): Remedy[] {
  const { runtimeFault, lacksBash } = evidence;
  if (runtimeFault instanceof ImageLacksGit) return [addProgram('git')];
  if (runtimeFault instanceof PackagesUnknown) return dropPackages(runtimeFault.packages, sandbox);
  if (runtimeFault instanceof ProjectImageUnavailable) return useToolchain(sandbox, files);
  return lacksBash ? [addProgram('bash')] : [];
}

function addProgram(name: string): Remedy {
  return { reason: `The image has no ${name}.`, edits: [{ add: [name], to: ['sandbox', 'packages'] }] };
}

function dropPackages(unknown: readonly string[], { packages }: SandboxConfig): Remedy[] {
  const indices = packages.flatMap((name, index) => (unknown.includes(name) ? index : []));
  const edits = indices.toReversed().map((index): Edit => ({ remove: ['sandbox', 'packages', index] }));
  return edits.length === 0 ? [] : [{ reason: `The image's distribution has no ${unknown.join(' or ')}.`, edits }];
}

/** Only in place of a devcontainer's image or of another tag. Any other image is the person's own choice. */
function useToolchain({ image, dockerfile }: SandboxConfig, files: Files): Remedy[] {
  const choice = toolchainImage(files);
  if (choice === null) return [];
  const used = dockerfile ?? image;
  const isOtherTag = 'image' in choice && choice.image.split(':')[0] === used.split(':')[0];
  // A devcontainer names its Dockerfile from its own folder.
  const isDevcontainer = files.paths.some(
    (path) => path.startsWith('.devcontainer') && (path === used || files.text(path).includes(posix.basename(used))),
  );
  const [key, name] = 'image' in choice ? ['image', choice.image] : ['dockerfile', choice.dockerfile];
  if (name === used || !(isOtherTag || isDevcontainer)) return [];
  const other = key === 'image' ? 'dockerfile' : 'image';
  const remedy: Remedy = {
    reason: `${used} cannot be had, and ${name} has the project's toolchain.`,
    edits: [{ set: ['sandbox', key], to: name }, { remove: ['sandbox', other] }],
  };
  if ('dockerfile' in choice) return [{ ...remedy, file: { path: name, text: choice.text ?? '' } }];
  const helped = ({ evidence }: Examination): boolean => !(evidence.runtimeFault instanceof ProjectImageUnavailable);
  return [{ ...remedy, trial: { label: `with ${name}`, helped } }];
}
