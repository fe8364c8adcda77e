import { canQueryUsage, queryUsage, USAGE_TIME_LIMIT } from '../../agents/query-usage.js';
import { CONFIG_FILE } from '../../config/file.js';
import { parseConfig } from '../../config/parse.js';
import { accountOf } from '../../run/roles.js';
import type { Runtime } from '../../sandbox/sandbox.js';
import { makeRunsDir, shareLedgers } from '../../store/copies.js';
import { Ledger } from '../../store/ledger.js';
import { foldersOf } from '../../store/places.js';
import { PilotError } from '../../support/errors.js';
import { latestRun } from '../find-run.js';
import { configIfAny, thisRepository } from '../locate.js';
import { createRuntime } from '../machine.js';
import { SignInBusy, type SignInRequest, withSignInSandbox } from '../sign-in-sandbox.js';
import { withProgress } from '../views/progress.js';
import { type AccountUsage, describeUsage, usageOf, windowsOf } from '../views/usage.js';

/** With no config, the CLIs on this machine are asked as they are. */
const OWN_CLIS = `[roles]
implementer = { tool = "claude", runner = ["env"] }
reviewer = { tool = "codex", runner = ["env"] }`;

export async function usage(options: { json?: boolean; config?: string }): Promise<number> {
  const repository = await thisRepository();
  const { root } = repository;
  const run = latestRun(repository);
  const config =
    (await configIfAny(root, options.config, run?.state.inputs.configPath)) ?? parseConfig(OWN_CLIS, CONFIG_FILE);
  const isScripted = run !== null && run.state.script !== null;
  const folders = run?.run ?? foldersOf(repository, '');
  makeRunsDir(repository);
  const ledger = Ledger.of(folders, isScripted);

  let made: Promise<Runtime> | undefined;
  const runtime = (): Promise<Runtime> => {
    made ??= withProgress((progress) => createRuntime(config, root, progress), process.stderr);
    return made;
  };
  const roles = Object.values(config.roles);
  const accounts: AccountUsage[] = [];
  for (const account of new Set(roles.map((role) => accountOf(role, isScripted)))) {
    const role = roles.find((each) => !isScripted && accountOf(each, false) === account && canQueryUsage(each));
    const problem = role === undefined ? null : await ask({ role, config, root, runtime }, account, ledger);
    accounts.push({ account, problem, windows: windowsOf(ledger.read(account), config.usage, Date.now()) });
  }
  shareLedgers(folders);
  const view = { accounts, isScripted };
  process.stdout.write(`${options.json ? JSON.stringify(usageOf(view), null, 2) : describeUsage(view, Date.now())}\n`);
  return accounts.some(({ problem }) => problem !== null) ? 1 : 0;
}

/** Returns why there is no new reading. A run that holds the sign-in keeps the ledger fresh by itself. */
async function ask(request: SignInRequest, account: string, ledger: Ledger): Promise<string | null> {
  const question = { role: request.role, timeLimit: USAGE_TIME_LIMIT, signal: new AbortController().signal };
  try {
    const answer = await withSignInSandbox(request, (opened) => queryUsage({ ...opened, ...question }));
    if ('problem' in answer) {
      return request.role.runner === null
        ? `${answer.problem} Try \`pilot login ${request.role.name}\`.`
        : answer.problem;
    }
    for (const reading of answer.readings) ledger.addSample(account, { ...reading, at: Date.now() }, 'query');
    return null;
  } catch (error) {
    if (!(error instanceof PilotError)) throw error;
    return error instanceof SignInBusy ? null : `${error.message} ${error.cure}`;
  }
}
