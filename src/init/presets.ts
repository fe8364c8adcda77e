import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { shippedPath } from '../support/shipped.js';

/** `^` and `$` match at each line. */
export const pattern = z.string().transform((source) => new RegExp(source, 'gm'));
const texts = z.array(z.string()).default([]);
const textTable = z.record(z.string(), z.string()).default({});

/** A value in a file: the pattern's first group. `file` is a glob from the project's folder. */
export const source = z.strictObject({ file: z.string(), pattern });

/** All that is given must hold. */
const condition = z.strictObject({
  /** Such a file exists, and holds the pattern. */
  file: z.string().optional(),
  holds: pattern.optional(),
  /** package.json has this script. */
  script: z.string().optional(),
  /** CI runs such a command in the project's folder. */
  ci: pattern.optional(),
});
/** In `run`, `{file}` is the shortest name that `file` matches. */
const command = condition.extend({ run: z.string(), registries: texts });
/** Of a list of `first` commands, only the first whose conditions hold is used. */
const commands = z.array(z.union([command, z.strictObject({ first: z.array(command) })]));

const versioned = z.strictObject({
  /** For a project that states none. */
  version: z.string(),
  /** Its names in mise.toml and .tool-versions, which outrank `versions`. */
  aliases: texts,
  /** Its names in CI, whose version counts where the project pins none. */
  ci_names: texts,
  /** CI may raise a `minimum`. Without CI, an `open` one is raised to `version`. */
  versions: z.array(source.extend({ kind: z.enum(['pin', 'minimum', 'open']).default('pin') })).default([]),
  /** Words that stand for a version. */
  code_names: textTable,
  /** The only versions that have an image, oldest first. Any other gets the next of them. */
  series: texts,
});

const toolchain = versioned.extend({
  image: z.string(),
  /** The first release of each series that was built on bookworm. Older ones get the tag that names no Debian. */
  bookworm_since: textTable,
  /** The folders and variables that make it work in another toolchain's image. */
  copy: texts,
  /** Folders to copy that the sandbox's user writes to. */
  copy_writable: texts,
  image_env: texts,
  /** A folder that works from any place, so that a second version can be put beside the first. */
  movable: z.string().optional(),
  /** Dockerfile lines and system packages for what its image lacks. */
  image_lines: texts,
  packages: texts,
  /** Its files, wherever they are. */
  paths: texts,
  /** Names of images and of devcontainer features that provide it. */
  provided_by: pattern,
});

const manager = z.strictObject({
  name: z.string(),
  toolchain: z.string(),
  /** One of these makes a folder a project. */
  manifests: texts,
  /** Without one of these, a project below another of its toolchain is taken for a member of that one's workspace. */
  locks: texts,
  /** Where a workspace lists its members, which are no projects even with a lockfile. */
  members: z.array(z.strictObject({ file: z.string(), key: z.string() })).default([]),
  /** One must hold, if there are any. */
  when: z.array(condition).default([]),
  /** Its commands. Of the managers that suit a folder, one that CI calls is preferred. */
  called_as: pattern.optional(),
  /** An image that has the manager too, in place of the toolchain's, and what to copy from that. */
  image: z.strictObject({ name: z.string(), copy: texts, env: texts }).optional(),
  /** For a manager that the toolchain's image lacks. */
  tool: versioned.extend({ install: z.string() }).optional(),
  setup: commands,
  /** Its setup is whatever CI's test job gives to `pip install`, where that is known. */
  installs_as_ci: z.boolean().default(false),
  /** The files that name what setup installs. */
  declares: texts,
  /** What to put before a dependency's program. */
  exec: z.string().optional(),
  /** Make targets and shell scripts need `exec` too, because only it enters the project's environment. */
  exec_scripts: z.boolean().default(false),
  /** What to put before a package script's name, and before a test tool that has to be installed. */
  run: z.string().optional(),
  add: z.string().optional(),
  /** For a project whose CI does not say, or runs what a sandbox cannot. */
  gate: commands,
  /** CI's commands are never taken, because they would run outside the environment that setup makes. */
  own_gate_only: z.boolean().default(false),
  env: textTable,
  registries: texts,
  /** What the person is left to do. */
  notes: z.array(condition.extend({ text: z.string() })).default([]),
});

/** `prepare` is what tests need before each run, such as a database's schema. */
const role = z.enum(['test', 'browser', 'prepare', 'check', 'build', 'install', 'other']);

const program = z.strictObject({
  match: pattern,
  role: role.default('other'),
  toolchain: z.string().optional(),
  /** The dependency that brings it, where that is not its own name. Empty when it comes with the toolchain. */
  package: z.string().optional(),
  /** No package manager of a project brings it, so a sandbox lacks it. */
  outside: z.boolean().default(false),
  /** It needs no manager's `exec`. */
  direct: z.boolean().default(false),
  /** It shows that a job tests, but its arguments are for CI alone. The manager's own gate is used for it. */
  use_preset: z.boolean().default(false),
  /** What makes it available. */
  setup: z.string().optional(),
  /** What to replace in a call of it, and with what, so that the call only compiles. Setup then fills the build cache. */
  compile: z.tuple([pattern, z.string()]).optional(),
  registries: texts,
  packages: texts,
});

const hazard = z.strictObject({
  match: pattern,
  unless: pattern.optional(),
  /** Completes "it ...". */
  reason: z.string(),
  /** A test command is still taken, without this. */
  removable: pattern.optional(),
});

const presetFile = z.strictObject({
  toolchains: z.record(z.string(), toolchain).default({}),
  /** In each folder, a toolchain gets the first one whose conditions hold. */
  managers: z.array(manager).default([]),
  /** The first that matches a command describes it. */
  programs: z.array(program).default([]),
  hazards: z.array(hazard).default([]),
  ci_only_variables: z.array(pattern).default([]),
  tool_installs: z.array(z.strictObject({ match: pattern, before: z.string() })).default([]),
  launchers: z.array(pattern).default([]),
  spellings: z.array(z.strictObject({ match: pattern, as: z.string() })).default([]),
  script_names: z.array(z.strictObject({ match: pattern, role })).default([]),
  services: z.array(z.strictObject({ image: pattern, ready: z.string().optional(), port: z.int() })).default([]),
});

/** The files in config/presets. Of several toolchains, the first one's image is the base, and the rest are copied in. */
const PRESET_FILES = ['php', 'ruby', 'python', 'rust', 'node', 'go', 'java', 'dotnet', 'commands', 'services'];

type Presets = z.infer<typeof presetFile>;
export type Source = z.infer<typeof source>;
export type Condition = z.infer<typeof condition>;
export type Command = z.infer<typeof command>;
export type Commands = z.infer<typeof commands>;
export type Versioned = z.infer<typeof versioned>;
export type Toolchain = z.infer<typeof toolchain>;
export type Manager = z.infer<typeof manager>;
export type Program = z.infer<typeof program>;
export type Hazard = z.infer<typeof hazard>;
export type Role = z.infer<typeof role>;

/** What pilot knows of ecosystems. */
export const PRESETS: Presets = presetFile.parse(
  PRESET_FILES.map((name) => parse(readFileSync(shippedPath(`config/presets/${name}.toml`), 'utf8'))).reduce(merged),
);

function merged<T extends Record<string, unknown>>(all: T, part: T): T {
  const both = Object.entries(part).map(([key, value]) => [
    key,
    Array.isArray(value) ? [all[key] ?? [], value].flat() : Object.assign({}, all[key], value),
  ]);
  return { ...all, ...Object.fromEntries(both) };
}
