import { createInterface } from 'node:readline/promises';
import { phaseOf } from '../../core/policy/phase.js';
import { stackOf, tipOf } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { holdsLfs } from '../../git/lfs.js';
import type { Repository } from '../../git/repository.js';
import { Forge } from '../../publish/forge.js';
import { type Move, movesFor, proposalsFor } from '../../publish/proposals.js';
import { reportOf } from '../../report/model.js';
import { holdingRun } from '../../run/holding.js';
import { approvedConfig } from '../../run/open/inputs.js';
import { restoreBranches } from '../../run/restore.js';
import { openHub } from '../../run/session.js';
import { viewOf } from '../../run/view.js';
import { orElse } from '../../support/debug.js';
import { PilotError } from '../../support/errors.js';
import { oneLine } from '../../support/text.js';
import { findRun, thisRepository } from '../locate.js';
import { dataDir } from '../machine.js';
import { withProgress } from '../views/progress.js';
import { table } from '../views/table.js';

export interface PublishOptions {
  single?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

export async function publish(plan: string | undefined, options: PublishOptions): Promise<number> {
  const repository = await thisRepository();
  const { root } = repository;
  const { run } = await findRun(repository, plan);
  return holdingRun(run, async () => {
    const { state } = await findRun(repository, plan);
    const hub = await openHub(state.project, { dataDir: dataDir(), env: process.env });
    await withProgress((observer) =>
      restoreBranches(state, { repository, hub, observer, config: approvedConfig(state) }),
    );
    const report = reportOf(viewOf({ run, state }, phaseOf(state, false, Date.now())), new Map(), Date.now());
    const proposals = await proposalsFor(state, report, hub, options.single ?? false);
    await checkUnmoved(state, repository);
    const remote = await repository.remoteOf(state.base.source);
    if (remote === null)
      throw new PilotError('This repository has no remote to publish to.', 'Add one with `git remote add origin URL`.');
    const forge = new Forge(root, process.env, remote.name);
    const moves = await movesFor(proposals, forge);
    process.stdout.write(`To ${remote.name}:\n${table(moves.map(describeMove))}\n\n`);

    if (!moves.some(({ needsPush, request }) => needsPush || request === 'open' || request === 'update'))
      return say('All of it is up to date.');
    if (options.dryRun || !(options.yes || (await agrees()))) return say('Nothing was published.');
    if (holdsLfs(hub)) await forge.pushLfs(moves.filter(({ needsPush }) => needsPush));
    await carryOut(moves, forge);
    return 0;
  });
}

/** Requests that exist get their new base first: one whose old base came to hold its branch would close as merged. */
async function carryOut(moves: readonly Move[], forge: Forge): Promise<void> {
  const update = async ({ existing, base, body, request }: Move): Promise<void> => {
    if (existing !== undefined && request === 'update') await forge.update(existing, base, body);
  };
  const hasBase = ({ base }: Move): boolean => !moves.some(({ branch, seen }) => branch === base && seen === undefined);
  for (const move of moves.filter(hasBase)) await update(move);
  const pushes = moves.filter(({ needsPush }) => needsPush);
  if (pushes.length > 0) await forge.push(pushes);
  for (const move of moves) {
    if (!hasBase(move)) await update(move);
    const url = move.existing?.url ?? (await forge.open(move.branch, move.base, move.title, move.body));
    say(`${move.branch}  ${oneLine(url)}`);
  }
}

async function checkUnmoved(state: RunState, repository: Repository): Promise<void> {
  const branches = await repository.branches();
  const moved = stackOf(state).find(({ work }) => (branches.get(work.branch) ?? tipOf(work)) !== tipOf(work));
  if (moved === undefined) return;
  throw new PilotError(
    `${moved.work.branch} is not as pilot left it.`,
    'Run `pilot sync`, which adopts and gates your commits, then publish.',
  );
}

function describeMove({ branch, base, title, seen, needsPush, request, existing }: Move): string[] {
  const requests = {
    open: `open a pull request into ${base}`,
    update: `update #${existing?.number}, into ${base}`,
    keep: `#${existing?.number} is current`,
    closed: `#${existing?.number} was closed, and stays so`,
  };
  return [
    branch,
    needsPush ? (seen === undefined ? 'push' : 'replace') : 'no push',
    requests[request],
    oneLine(title, 70),
  ];
}

/** With no terminal to ask on, typing the command is the answer. */
async function agrees(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return true;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question('Go ahead? [y/N] ').catch(orElse(''));
  terminal.close();
  return /^y/i.test(answer.trim());
}

function say(line: string): number {
  process.stdout.write(`${line}\n`);
  return 0;
}
