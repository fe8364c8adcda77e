import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { swallow } from '../support/debug.js';
import type { Environment } from '../support/environment.js';
import { readText } from '../support/files.js';
import { Git, withScratchFile } from './git.js';
import { entryAt, isObjectId, isRegular, listTree, removal, type TreeEntry } from './objects.js';

export interface Identity {
  name: string;
  email: string;
  /** For the author of a commit that is made again. */
  date?: string;
}

/** A file to lay over a tree. Null content removes it. */
export interface Overlay {
  path: string;
  content: Buffer | string | null;
}

/** The kinds of linked content that sandboxes go without. */
export type Without = readonly ('submodules' | 'lfs')[];

export const PILOT_IDENTITY: Identity = { name: 'pilot', email: 'pilot@localhost' };

const MOST_PACKS = 20;
const EXCLUDES_FILE = 'persons-excludes';

/** pilot's bare repository. Everything that an agent made is held here before anything else happens to it. */
export class Hub {
  readonly git: Git;
  readonly without: Without;

  private constructor(git: Git, without: Without) {
    this.git = git;
    this.without = without;
  }

  static async open(dir: string, env: Environment, without: Without = []): Promise<Hub> {
    await mkdir(dir, { recursive: true });
    const git = new Git(dir, env);
    // Two plans may start at once, and the one that loses the race finds the work done.
    const isReady = (): Promise<string> => git.text(['rev-parse', '--git-dir']);
    await isReady().catch(() => git.text(['init', '--quiet', '--bare', '--template=']).catch(isReady));
    return new Hub(git, without);
  }

  /** The id of the object that `revision` names, or null. */
  async resolve(revision: string): Promise<string | null> {
    const line = await this.git.text(['cat-file', '--batch-check=%(objectname)'], { input: `${revision}\n` });
    return /^[0-9a-f]+$/.test(line) ? line : null;
  }

  async setRef(ref: string, commit: string): Promise<void> {
    // Only the holder of the plan's lock writes its refs, so a lock file here was left by a killed run.
    await rm(join(this.git.dir, `${ref}.lock`), { force: true });
    await this.git.text(['update-ref', ref, commit]);
  }

  commit(
    tree: string,
    parent: string | null,
    message: string,
    committer: Identity,
    author = committer,
  ): Promise<string> {
    const env = {
      GIT_AUTHOR_NAME: author.name,
      GIT_AUTHOR_EMAIL: author.email,
      GIT_AUTHOR_DATE: author.date ?? '',
      GIT_COMMITTER_NAME: committer.name,
      GIT_COMMITTER_EMAIL: committer.email,
    };
    const parents = parent === null ? [] : ['-p', parent];
    return this.git.text(['commit-tree', ...parents, tree], { input: `${message}\n`, env });
  }

  /** Does the work of `overlay`, `commit` and `setRef` in one process, which reads only the folders that change. */
  async commitUnder(
    ref: string,
    { tree, files, parent, message }: { tree: string; files: readonly Overlay[]; parent: string; message: string },
  ): Promise<{ commit: string; tree: string }> {
    const data = (content: Buffer | string): (Buffer | string)[] => [
      `data ${Buffer.byteLength(content)}\n`,
      content,
      '\n',
    ];
    const edits = files.map(async ({ path, content }) => {
      const quoted = `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
      return content === null
        ? [`D ${quoted}\n`]
        : [`M ${await this.#modeFor(tree, path)} inline ${quoted}\n`, ...data(content)];
    });
    const stream = [
      `commit ${ref}\nmark :1\ncommitter ${PILOT_IDENTITY.name} <${PILOT_IDENTITY.email}> now\n`,
      ...data(`${message}\n`),
      `from ${parent}\nM 040000 ${tree} ""\n`,
      ...(await Promise.all(edits)).flat(),
      'ls ""\n\nget-mark :1\ndone\n',
    ];
    // Without the limit, it would start another process to unpack what it has written.
    const args = ['-c', 'fastimport.unpackLimit=0', 'fast-import', '--quiet', '--done', '--date-format=now'];
    const output = await this.git.text(args, { input: Buffer.concat(stream.map((part) => Buffer.from(part))) });
    const [madeTree = '', commit = ''] = output.match(/[0-9a-f]{40}/g) ?? [];
    return { commit, tree: madeTree };
  }

  async treeOf(commit: string): Promise<string> {
    const args = ['rev-parse', `${commit}^{tree}`];
    return String(await (isObjectId(commit) ? this.git.remembered(args) : this.git.bytes(args))).trim();
  }

  list(treeish: string, paths: readonly string[] = []): Promise<TreeEntry[]> {
    return listTree(this.git, treeish, paths);
  }

  /** A regular file's content. Null when there is no such file, or only a link. */
  async read(treeish: string, path: string): Promise<Buffer | null> {
    const entry = await this.#regularFile(treeish, path);
    return entry === undefined ? null : this.git.remembered(['cat-file', 'blob', entry.id]);
  }

  /** The tree with these files laid over it. */
  overlay(treeish: string, files: readonly Overlay[]): Promise<string> {
    return this.edit(treeish, Promise.all(files.map((file) => this.#entryFor(treeish, file))));
  }

  /** The tree with these entries put in, in order. Each takes the place of any file or folder in its way. */
  async edit(treeish: string, edits: readonly TreeEntry[] | Promise<TreeEntry[]>): Promise<string> {
    const [tree] = await Promise.all([
      this.withScratchFile(async (index) => {
        const env = { GIT_INDEX_FILE: index };
        await this.git.text(['read-tree', treeish], { env });
        const input = (await edits).map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join('');
        await this.git.text(['update-index', '-z', '--index-info'], { env, input });
        return this.git.text(['write-tree'], { env });
      }),
      edits,
    ]);
    return tree;
  }

  /** Returns the blob's id. */
  store(content: Buffer | string): Promise<string> {
    return this.git.text(['hash-object', '-w', '--stdin', '--no-filters'], { input: content });
  }

  /** The commits whose parents the hub lacks, one on each line. A shallow or partial clone brings them. */
  async shallowCommits(): Promise<string> {
    return (await readText(join(this.git.dir, 'shallow'))) ?? '';
  }

  /** The ignore patterns that the person keeps outside the project's files. */
  async excludes(): Promise<string> {
    return (await readText(join(this.git.dir, EXCLUDES_FILE))) ?? '';
  }

  async setExcludes(patterns: string): Promise<void> {
    if (patterns !== (await this.excludes())) await writeFileAtomic(join(this.git.dir, EXCLUDES_FILE), patterns);
  }

  async changedPaths(from: string, to: string): Promise<string[]> {
    const listing = await this.git.text(['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to]);
    return listing.split('\0').filter(Boolean);
  }

  /** Gives `use` the path of a file that does not exist yet, and removes it afterwards. */
  withScratchFile<T>(use: (path: string) => Promise<T>): Promise<T> {
    return withScratchFile(use, join(this.git.dir, `scratch-${process.pid}-`));
  }

  /** Removes the scratch files of runs that died. Another plan may be using the hub meanwhile. */
  async sweep(): Promise<void> {
    for (const name of await readdir(this.git.dir)) {
      const pid = /^scratch-(\d+)-/.exec(name)?.[1];
      if (pid !== undefined && !isAlive(Number(pid)))
        await rm(join(this.git.dir, name), { recursive: true, force: true });
    }
  }

  /** Each tree arrives as a pack, and every git call opens them all. This merges the small ones, and drops no object. */
  async compact(): Promise<void> {
    const packs = (await readdir(join(this.git.dir, 'objects/pack'))).filter((name) => name.endsWith('.pack'));
    if (packs.length <= MOST_PACKS) return;
    // It fails when another plan has just done it, and only speed depends on it.
    await this.git.text(['repack', '-d', '-n', '-q', '--geometric=2']).catch(swallow);
  }

  async #regularFile(treeish: string, path: string): Promise<TreeEntry | undefined> {
    const entry = await entryAt(this.git, treeish, path);
    return entry && isRegular(entry) ? entry : undefined;
  }

  async #entryFor(treeish: string, { path, content }: Overlay): Promise<TreeEntry> {
    if (content === null) return removal(path);
    const [id, mode] = await Promise.all([this.store(content), this.#modeFor(treeish, path)]);
    return { mode, id, path };
  }

  async #modeFor(treeish: string, path: string): Promise<string> {
    return (await this.#regularFile(treeish, path))?.mode ?? '100644';
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    swallow(error);
    return false;
  }
}
