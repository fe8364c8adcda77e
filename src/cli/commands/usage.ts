import { join, relative } from 'node:path';
import { canQueryUsage, queryUsage, USAGE_TIME_LIMIT } from '../../agents/query-usage.js';
import type { Config } from '../../config/config.js';
import { parseConfig } from '../../config/parse.js';
import { CONFIG_FILE } from '../../config/read.js';
import { Repository } from '../../git/repository.js';
import { accountOf } from '../../run/roles.js';
import type { Runtime } from '../../sandbox/sandbox.js';
import { Ledger } from '../../store/ledger.js';
import { RUNS_DIR, usagePath } from '../../store/places.js';
import { PilotError } from '../../support/errors.js';
import { configIfAny, latestRun } from '../locate.js';
import { createRuntime } from '../machine.js';
import { SignInBusy, type SignInRequest, withSignInSandbox } from '../sign-in-sandbox.js';
import { Progress } from '../views/progress.js';
import { type AccountUsage, describeUsage, usageOf, windowsOf } from '../views/usage.js';

/** With no config, the CLIs on this machine are asked as they are. */
const OWN_CLIS = `[roles]
implementer = { tool = "claude", runner = ["env"] }
reviewer = { tool = "codex", runner = ["env"] }`;

export async function usage(options: { json?: boolean; config?: string }): Promise<number> {
  const repository = await Repository.around(process.cwd(), process.env);
  const { root } = repository;
  const run = latestRun(root);
  const config =
    (await configIfAny(root, options.config, run?.state.inputs.configPath)) ?? parseConfig(OWN_CLIS, CONFIG_FILE);
  const isScripted = run !== null && run.state.script !== null;
  const ledger = new Ledger(join(root, usagePath(isScripted ? relative(root, run.dir) : null)));
  await repository.makeOwnFolder(RUNS_DIR);

  const runtime = lazyRuntime(config, root);
  const roles = Object.values(config.roles);
  const accounts: AccountUsage[] = [];
  for (const account of new Set(roles.map((role) => accountOf(role, isScripted)))) {
    const role = roles.find((each) => !isScripted && accountOf(each, false) === account && canQueryUsage(each));
    const problem = role === undefined ? null : await ask({ role, config, root, runtime }, account, ledger);
    accounts.push({ account, problem, windows: windowsOf(ledger.read(account), config.usage, Date.now()) });
  }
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

function lazyRuntime(config: Config, root: string): () => Promise<Runtime> {
  let runtime: Promise<Runtime> | undefined;
  return () => {
    const progress = new Progress(process.stderr, process.stderr);
    runtime ??= createRuntime(config, root, progress);
    return runtime.finally(() => progress.close());
  };
}
