import type { Config } from '../config/config.js';
import { CONFIG_FILE } from '../config/file.js';
import { gateTable } from '../config/tables/gate.js';
import type { GateFinding } from '../core/format/findings.js';
import { readChange } from '../git/diff.js';
import type { Git } from '../git/git.js';
import { isComplete } from '../git/objects.js';
import { incompleteClone } from '../git/refusals.js';
import { PilotError } from '../support/errors.js';
import { runChecks } from './run-checks.js';

interface HistoryCheck {
  commits: number;
  stopped: number;
  to_justify: number;
  findings: (GateFinding & { commit: string; subject: string })[];
}

/** Runs the diff checks over the last commits, merges aside, as if an agent had made each. A null config means the defaults. */
export async function checkHistory(
  git: Git,
  count: number,
  given: Pick<Config, 'gate' | 'protected'> | null,
): Promise<HistoryCheck> {
  const config = given ?? { gate: gateTable.parse({}), protected: [] };
  const stated = Object.values(config.gate.commands).flat();
  const commits = await lastCommits(git, count);
  const findings: HistoryCheck['findings'] = [];
  for (const { commit, parent, subject } of commits) {
    const change = await readChange(git, parent, commit).catch(async (error: unknown) => {
      throw (await isComplete(git, parent)) && (await isComplete(git, commit))
        ? error
        : incompleteClone('the commits to replay');
    });
    const input = { change, config, task: null, configPaths: [CONFIG_FILE], secrets: [], noChangeReason: '' };
    const checked = await runChecks({ ...input, commands: stated.length === 0 ? null : stated });
    findings.push(...checked.findings.map((finding) => ({ ...finding, commit, subject })));
  }
  const commitsWith = (test: (finding: GateFinding) => boolean): number =>
    new Set(findings.filter(test).map(({ commit }) => commit)).size;
  return {
    commits: commits.length,
    stopped: commitsWith(({ weight }) => weight === 'stop' || weight === 'rework'),
    to_justify: commitsWith(({ weight, justification }) => weight === 'review' && justification === null),
    findings,
  };
}

/** A commit without a parent, the first or the end of a shallow clone, has no change to judge. */
async function lastCommits(git: Git, count: number): Promise<{ commit: string; parent: string; subject: string }[]> {
  const args = [
    'rev-list',
    '--min-parents=1',
    '--max-parents=1',
    `--max-count=${count}`,
    '--format=%H %P %s',
    'HEAD',
    '--',
  ];
  const listing = await git.text(args).catch((cause: unknown) => {
    throw new PilotError('This repository has no commits to replay.', 'Run this in one with some history.', { cause });
  });
  return [...listing.matchAll(/^([0-9a-f]{40,}) (\w+) (.*)$/gm)].map(([, commit = '', parent = '', subject = '']) => ({
    commit,
    parent,
    subject,
  }));
}
