import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { shippedPath } from '../support/shipped.js';

/** `^` and `$` match at each line. */
export const pattern = z.string().transform((source) => new RegExp(source, 'gm'));
const texts = z.array(z.string()).default([]);

/** A value in a file: the pattern's first group. `file` is a glob from the project's folder. */
export const source = z.strictObject({ file: z.string(), pattern });

/** All that is given must hold: such a file exists, it holds the pattern, and package.json has the script. */
const condition = z.strictObject({
  file: z.string().optional(),
  holds: pattern.optional(),
  script: z.string().optional(),
});
const command = condition.extend({ run: z.string() });
const commands = z.array(z.union([command, z.strictObject({ first: z.array(command) })]));

const versioned = z.strictObject({
  /** For a project that states none. */
  version: z.string(),
  /** Its names in mise.toml and .tool-versions, which outrank `versions`. */
  aliases: texts,
  versions: z.array(source).default([]),
  /** Words that stand for a version. */
  code_names: z.record(z.string(), z.string()).default({}),
});

const toolchain = versioned.extend({
  image: z.string(),
  /** The folders and variables that make it work in another toolchain's image. */
  copy: texts,
  /** Folders to copy that the sandbox's user writes to. */
  copy_writable: texts,
  image_env: texts,
  /** Dockerfile lines and system packages for what its image lacks. */
  image_lines: texts,
  packages: texts,
  /** The files that select its commands, where toolchains share the top folder. */
  paths: texts,
});

const manager = z.strictObject({
  name: z.string(),
  toolchain: z.string(),
  /** One of these makes a folder a project. */
  manifests: texts,
  /** Without one of these, a project below another of its toolchain is taken for a member of that one's workspace. */
  locks: texts,
  /** One must hold, if there are any. */
  when: z.array(condition).default([]),
  /** An image that has the manager too, in place of the toolchain's, and the folders that the manager adds. */
  image: z.strictObject({ name: z.string(), copy: texts, env: texts }).optional(),
  /** For a manager that the toolchain's image lacks. */
  tool: versioned.extend({ install: z.string() }).optional(),
  setup: commands,
  gate: commands,
  registries: texts,
  /** What the person is left to do. */
  notes: z.array(condition.extend({ text: z.string() })).default([]),
});

const service = z.strictObject({ image: pattern, ready: z.string().optional(), port: z.int() });

const presetFile = z.strictObject({
  toolchains: z.record(z.string(), toolchain).default({}),
  /** In each folder, a toolchain gets the first one whose conditions hold. */
  managers: z.array(manager).default([]),
  services: z.array(service).default([]),
});

/** The files in config/presets. Of several toolchains, the first one's image is the base, and the rest are copied in. */
const PRESET_FILES = ['php', 'ruby', 'python', 'rust', 'node', 'go', 'java', 'dotnet', 'services'];

export type Presets = z.infer<typeof presetFile>;
export type Source = z.infer<typeof source>;
export type Condition = z.infer<typeof condition>;
export type Commands = z.infer<typeof commands>;
export type Versioned = z.infer<typeof versioned>;
export type Manager = z.infer<typeof manager>;

export function loadPresets(): Presets {
  const parts = PRESET_FILES.map((name) =>
    presetFile.parse(parse(readFileSync(shippedPath(`config/presets/${name}.toml`), 'utf8'))),
  );
  return {
    toolchains: Object.assign({}, ...parts.map(({ toolchains }) => toolchains)),
    managers: parts.flatMap(({ managers }) => managers),
    services: parts.flatMap(({ services }) => services),
  };
}
