import { posix } from 'node:path';
import { oneLine } from '../../support/text.js';
import { wordsOf } from '../commands/shell.js';
import { allCalls, type Call } from '../commands/trace.js';
import type { Files } from '../files.js';
import { type Hazard, PRESETS } from '../presets.js';
import type { Project } from '../projects.js';

/** For a command that a note names. */
export const MAX_QUOTE_LENGTH = 80;

/** What a sandbox will have once a project's setup has run. */
export interface Installed {
  files: Files;
  project: Project;
  /** All of the repository's projects, whose toolchains are in the image. */
  projects: readonly Project[];
  /** Text that names the project's dependencies. Null where its manager does not tell. */
  declared: string | null;
  /** The programs that CI's test job installs for itself, with the commands by which setup can. */
  tools: ReadonlyMap<string, string>;
}

/** Why this cannot be a gate command, as words that follow "it". Null when it can. */
export function objectionTo(call: Call, installed: Installed): string | null {
  const calls = allCalls([call]);
  const hazard = hazardIn(call)?.reason ?? (call.role === 'browser' ? 'needs a browser' : null);
  if (hazard !== null) return hazard;
  if (!installed.files.hasFolder(call.dir)) return 'runs in a folder that the repository lacks';
  const missing = calls.find((each) => !isAvailable(each, installed, call.role === 'test'));
  if (missing !== undefined && programOf(missing).includes('$')) return 'chooses its program as it runs';
  if (missing !== undefined && /^(make|npm|pnpm|yarn)$/.test(programOf(missing)))
    return `calls \`${oneLine(missing.line, MAX_QUOTE_LENGTH)}\`, which init cannot follow`;
  if (missing !== undefined) return `needs ${programOf(missing)}, which setup does not install`;
  if (calls.some(({ role, calls }) => role === 'install' && calls === null)) return 'installs packages';
  if (calls.some(({ program }) => program?.use_preset)) return 'makes environments of its own';
  // A value that the command sets for itself, with `$(...)`, is not CI's.
  if (/\$(?!\()/.test(call.text.replace(/'[^']*'/g, ''))) return 'needs a value that only CI has';
  return null;
}

export function hazardIn(call: Call): Hazard | undefined {
  const lines = allCalls([call]).flatMap(({ text, line }) => [line, text]);
  return PRESETS.hazards.find(({ match, unless }) =>
    lines.some((line) => line.search(match) >= 0 && (unless === undefined || line.search(unless) < 0)),
  );
}

/** The test tool that this call needs and that the project does not name, if any. */
export function undeclaredPackage(call: Call, { declared, project }: Installed): string | null {
  const name = call.program?.package ?? programOf(call);
  const isOwn = call.calls === null && call.toolchain === project.manager.toolchain;
  return isOwn && name !== '' && declared !== null && !mentions(declared, name) ? name : null;
}

/** A project's own test script is trusted to find its programs, which may come with any of its dependencies. */
function isAvailable(call: Call, installed: Installed, isTest: boolean): boolean {
  const { files, projects, project, declared } = installed;
  const { program, toolchain, calls, isManaged, dir, unlaunched } = call;
  const name = programOf(call);
  if (calls !== null)
    return (
      name !== 'just' &&
      (!/^(poe|task)$/.test(name) || mentions(declared ?? '', name === 'poe' ? 'poethepoet' : 'taskipy'))
    );
  // A target that the Makefile does not spell out could do anything.
  if (name === 'make') return false;
  if (installed.tools.has(name)) return true;
  if (program === null) {
    return (
      isManaged ||
      files.has(posix.join(dir, wordsOf(unlaunched)[0] ?? '')) ||
      (call.text !== unlaunched && mentions(declared ?? '', name))
    );
  }
  if (program.outside) return false;
  if (toolchain !== null && !projects.some(({ manager }) => manager.toolchain === toolchain)) return false;
  if (undeclaredPackage(call, installed) === null) return true;
  return isTest && (isManaged || (call.role === 'test' && project.manager.add !== undefined));
}

export function programOf({ line }: Call): string {
  return wordsOf(line)[0] ?? '';
}

function mentions(declared: string, name: string): boolean {
  const spelled = name.replace(/[^\w/@-]/g, '.').replace(/[-_]/g, '[-_]');
  return new RegExp(`(^|[^\\w-])${spelled}(?![\\w-])`, 'im').test(declared);
}
