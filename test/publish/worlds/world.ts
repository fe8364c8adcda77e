import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { project, type Scene } from '../../support/project.js';
import { writeFiles } from '../../support/scratch.js';

/** Where `.ci/forges` has put Gitea, glab and a current gh. */
export const FORGE_PROGRAMS = join(process.env.PILOT_TOOLCHAINS_DIR || '/var/tmp/toolchains', 'forges/bin');

export const describeWithForges = describe.skipIf(!existsSync(join(FORGE_PROGRAMS, 'gitea')));

export type Account = 'author' | 'colleague' | 'stranger';
export type MergeStyle = 'merge' | 'squash' | 'rebase';

/** A forge with the repository team/shop, as its people use it. The author runs pilot, and the colleague may write. */
export interface World {
  /** The remote as it is written, and where git really finds it. */
  address: string;
  gitUrl: string;
  env: Record<string, string>;
  publish: object;
  openIssue(by: Account, title: string, body: string): Promise<unknown>;
  isIssueOpen(): Promise<boolean>;
  /** On the issue, which has the number 1, or on a request. */
  comment(by: Account, number: number, body: string): Promise<unknown>;
  commentOnLine(by: Account, number: number, path: string, body: string): Promise<unknown>;
  resolve(number: number): Promise<unknown>;
  failCheck(number: number, name: string, output: string): Promise<unknown>;
  /** It also deletes the branch. */
  merge(number: number, style: MergeStyle): Promise<unknown>;
  requests(): Promise<
    { number: number; branch: string; base: string; state: string; isDraft: boolean; title: string; body: string }[]
  >;
  /** The author's comments on a request, each after the path that it is on. */
  replies(number: number): Promise<string[]>;
}

/** A project whose origin is that forge, and the colleague's clone of it. */
export function projectIn(world: World, scene: Scene = {}) {
  const config = { publish: world.publish, ...scene.config };
  const shop = project({ ...scene, config, env: { ...world.env, ...scene.env } });
  shop.git('config', '--global', `url.${world.gitUrl}.insteadOf`, world.address);
  shop.git('remote', 'add', 'origin', world.address);
  shop.git('push', '--quiet', '--set-upstream', 'origin', 'main');
  const clone = join(shop.dir, 'colleague');
  shop.git('clone', '--quiet', world.address, clone);
  const theirs = (...args: string[]) =>
    shop.git('-C', clone, '-c', 'user.name=Colleague', '-c', 'user.email=colleague@example.com', ...args);
  const checkOut = (branch: string) => {
    theirs('fetch', '--quiet', '--prune', '--force');
    theirs('checkout', '--quiet', '-B', branch, `origin/${branch}`);
  };
  const pushTo = (branch: string, files: Record<string, string>) => {
    checkOut(branch);
    writeFiles(clone, files);
    theirs('add', '--all');
    theirs('commit', '--quiet', '--message', `Suggest ${Object.keys(files)}`);
    theirs('push', '--quiet', 'origin', branch);
  };
  /** The text files of a branch on the forge. */
  const textsOn = (branch: string) => {
    checkOut(branch);
    const paths = theirs('ls-files', '*.txt').split('\n').filter(Boolean);
    return Object.fromEntries(paths.map((path) => [path, theirs('show', `HEAD:${path}`)]));
  };
  return { shop, theirs, checkOut, pushTo, textsOn };
}
