import { posix } from 'node:path';
import { parseDocument, stringify } from 'yaml';
import { z } from 'zod';
import { asTable, type Table } from '../../config/unchecked.js';
import { parseToml } from '../../support/toml.js';
import type { Files } from '../stdin-files.js';

// A repository's skills and subagents, whichever CLI they were written for. Of two with one name, the first folder wins.

export const SKILL_FOLDERS = ['.claude', '.agents', '.codex', '.gemini', '.opencode', '.github']
  .map((home) => `${home}/skills`)
  .concat('.opencode/skill');

export const SUBAGENT_FOLDERS = ['.claude', '.codex', '.gemini', '.opencode', '.github']
  .map((home) => `${home}/agents`)
  .concat('.opencode/agent');

export interface Subagent {
  name: string;
  description: string;
  prompt: string;
  /** Where it lies in the repository. */
  path: string;
  /** Its other keys, which mean something only to the CLI that it was written for. */
  settings: Table;
}

export interface Library {
  /** By path below the folder of skills. */
  skills: Files;
  subagents: Subagent[];
}

/** A CLI's folder in a repository, and the settings that a subagent from there keeps. Never hooks or servers. */
interface OwnSubagents {
  folder: string;
  keys: readonly string[];
}

type RepositoryFiles = ReadonlyMap<string, Exclude<Files[string], string>>;

const FRONT_MATTER = /^---\n(.*?)\n---[ \t]*(?:\n|$)(.*)/s;

const subagentSchema = z.object({
  name: z
    .string()
    .transform((name) =>
      name
        .toLowerCase()
        .replace(/[^a-z0-9_]+/g, '-')
        .replace(/^-|-$/g, ''),
    )
    .pipe(z.string().min(1)),
  description: z.string().trim().min(1),
  prompt: z.string().trim().min(1),
});

/** `unread` are the paths of subagents that lack a description or instructions. */
export function libraryIn(files: RepositoryFiles): Library & { unread: string[] } {
  const below = (folder: string): string[] => [...files.keys()].filter((path) => path.startsWith(`${folder}/`));
  const skills: Files = {};
  for (const folder of SKILL_FOLDERS) {
    const taken = new Set(Object.keys(skills).map(topFolderOf));
    for (const [path, file] of files) {
      const inner = path.slice(folder.length + 1);
      const isOfSkill = path.startsWith(`${folder}/`) && files.has(`${folder}/${topFolderOf(inner)}/SKILL.md`);
      if (isOfSkill && !taken.has(topFolderOf(inner))) skills[inner] = file;
    }
  }
  const paths = SUBAGENT_FOLDERS.flatMap(below).filter((path) => /(?<!\/README)\.(md|toml)$/.test(path));
  const read = paths.map((path) => subagentIn(path, new TextDecoder().decode(files.get(path)?.bytes)));
  const subagents = read.filter((each) => each !== null);
  return {
    skills,
    subagents: subagents.filter(({ name }, index) => subagents.findIndex((each) => each.name === name) === index),
    unread: paths.filter((_, index) => read[index] === null),
  };
}

/** As Markdown with front matter. */
export function asMarkdown(subagent: Subagent, own: OwnSubagents, extra: object = {}): string {
  const { name, description, prompt } = subagent;
  return `---\n${stringify({ name, description, ...keptSettings(subagent, own), ...extra }, { lineWidth: 0 })}---\n${prompt}\n`;
}

export function keptSettings({ path, settings }: Subagent, own: OwnSubagents): Table {
  const isOwn = path.startsWith(`${own.folder}/`);
  return Object.fromEntries(Object.entries(settings).filter(([key]) => isOwn && own.keys.includes(key)));
}

function topFolderOf(path: string): string {
  return path.split('/')[0] ?? '';
}

function subagentIn(path: string, saved: string): Subagent | null {
  const text = saved.replaceAll('\r\n', '\n');
  const [, head = '', body] = FRONT_MATTER.exec(text) ?? [];
  const settings = path.endsWith('.toml') ? parseToml(text) : frontMatterIn(head);
  const { data } = subagentSchema.safeParse({
    name: settings.name ?? posix.basename(path).split('.')[0],
    description: settings.description,
    prompt: settings.developer_instructions ?? body,
  });
  return data === undefined ? null : { ...data, path, settings };
}

/** Claude Code writes descriptions with colons in them and no quotes, which is not YAML. */
function frontMatterIn(head: string): Table {
  const document = parseDocument(head);
  if (document.errors.length === 0) return asTable(document.toJS());
  return Object.fromEntries([...head.matchAll(/^([\w-]+): *(.+)/gm)].map(([, key, value]) => [key, value]));
}
