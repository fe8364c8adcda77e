import { posix } from 'node:path';
import type { Files } from '../files.js';
import { gitHubJobs } from './github.js';
import { gitLabJobs } from './gitlab.js';
import { allCallsIn, callsOf, type Job } from './job.js';

const READERS = [gitHubJobs, gitLabJobs];

/** Jobs whose commands say nothing about everyday tests. */
const IRRELEVANT =
  /\b(release|publish|deploy|docs?|doctests?|e2e|perf|pages|bench(marks?)?|fuzz(ing)?|codeql|autofix|cross|wasm|miri|packages?|wheels)\b/;
const SPECIAL =
  /\b(integration|system|smoke|msrv|min|minimal|minimum|lowest|legacy|nightly|beta|compat\w*|coverage|examples?|downstream)\b/;
const ORDINARY = /\b(unit|tests?|testing|r?specs?|pytest)\b/;

const known = new WeakMap<Files, Job[]>();

/** The jobs that check a change, with the likeliest to be the project's everyday test job first. */
export function ciJobs(files: Files): Job[] {
  const jobs =
    known.get(files) ??
    READERS.flatMap((read) => read(files))
      .filter((job) => !isIrrelevant(job))
      .sort((a, b) => rank(b) - rank(a));
  known.set(files, jobs);
  return jobs;
}

/** Whether it runs tests, or has services and says so by its name. */
export function isTestJob(job: Job): boolean {
  const hasServices = job.services.length + job.unread.length > 0;
  return callsOf(job).some(({ role }) => role === 'test') || (hasServices && ORDINARY.test(spaced(job.name)));
}

/** What it installs with apt. A package for one branch of a script, such as a cross compiler, is left out. */
export function systemPackages(job: Job): string[] {
  return allCallsIn([job])
    .filter(({ standsAlone }) => standsAlone)
    .flatMap(({ line }) => /^apt(?:-get)?(?: -\S+)* install (.+)/.exec(line)?.[1]?.split(' ') ?? [])
    .filter((word) => /^[a-z][a-z0-9.+-]+$/.test(word) && !/-linux-(gnu|musl)|mingw|multilib|^qemu/.test(word));
}

/** A workflow such as `test-and-release.yml` has jobs of both kinds. */
function isIrrelevant({ file, name }: Job): boolean {
  const workflow = spaced(posix.basename(file));
  return IRRELEVANT.test(spaced(name)) || (IRRELEVANT.test(workflow) && !/\b(tests?|ci|build)\b/.test(workflow));
}

function rank({ file, name }: Job): number {
  const score = (text: string): number => Number(ORDINARY.test(text)) - 3 * Number(SPECIAL.test(text));
  return 2 * score(spaced(name)) + score(spaced(posix.basename(file))) + Number(/^(tests?|build|ci)$/i.test(name));
}

function spaced(name: string): string {
  return name.toLowerCase().replaceAll('_', ' ');
}
