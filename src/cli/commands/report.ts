import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { readConfig } from '../../config/read.js';
import { addressSchema } from '../../config/tables/report.js';
import { phaseOf } from '../../core/policy/phase.js';
import { restoreOwnFiles } from '../../git/own-files.js';
import { isLoopback } from '../../report/guard.js';
import { Reporter } from '../../report/reporter.js';
import { REPORT_ROUTE, reportApp } from '../../report/server.js';
import type { RunView } from '../../report/view.js';
import { approvedConfig } from '../../run/open/inputs.js';
import { openHub } from '../../run/session.js';
import { viewOf } from '../../run/view.js';
import { readState } from '../../store/journal.js';
import { documentsOf } from '../../store/page-answers.js';
import { messageOf, PilotError } from '../../support/errors.js';
import { isLocked } from '../../support/lock.js';
import { describeFault } from '../faults.js';
import { findRun, thisRepository } from '../locate.js';
import { dataDir } from '../machine.js';

export async function report(plan: string | undefined, options: { addr?: string }): Promise<number> {
  const repository = await thisRepository();
  const { run, state: first } = await findRun(repository, plan);
  // Where the page is served decides nothing about the work, so a change to it needs no approval.
  const { report: settings } = await readConfig(repository.root, first.inputs.configPath).then(
    ({ config }) => config,
    () => approvedConfig(first),
  );
  const address = options.addr ?? settings.addr;
  if (!addressSchema.safeParse(address).success) {
    throw new PilotError(`${address} is not an address.`, 'Write a host and a port, as in -addr=127.0.0.1:4190.');
  }
  const host = address.slice(0, address.lastIndexOf(':'));
  const token = isLoopback(host) ? null : randomBytes(24).toString('base64url');
  const app = reportApp({
    reporter: new Reporter(repository, await openHub(first.project, { dataDir: dataDir(), env: process.env })),
    token,
    hosts: settings.hosts,
    async look(): Promise<RunView | null> {
      const isRunning = await isLocked(run.record);
      const state = readState(run);
      const view = state && viewOf({ run, state }, phaseOf(state, isRunning, Date.now()));
      // Otherwise a save after `git clean` would start from no answers, and replace those that were given.
      if (view !== null && !existsSync(join(repository.root, view.state.reports.at(-1)?.path ?? '')))
        await restoreOwnFiles(repository, documentsOf(view.state, view.config));
      return view;
    },
    onError: (error): void => void process.stderr.write(`${describeFault(error)}\n`),
  });
  const server = createServer(getRequestListener(app.fetch));
  const port = await listen(server, host, address);

  const shown = ['', '0.0.0.0', '[::]'].includes(host) ? hostname() : host;
  const caution =
    token === null ? '' : 'Anyone who has this address can read the code and answer. It is not encrypted.\n';
  const url = `http://${shown}:${port}${REPORT_ROUTE}${token === null ? '' : `?token=${token}`}`;
  process.stdout.write(
    `The report is at ${url}\n${caution}Ctrl-C ends this. Your answers are saved as you give them.\n`,
  );
  await Promise.race(['SIGINT', 'SIGTERM'].map((name) => once(process, name)));
  server.close().closeAllConnections();
  return 0;
}

async function listen(server: Server, host: string, address: string): Promise<number> {
  const port = Number(address.slice(host.length + 1));
  try {
    await once(server.listen(port, host.replace(/[[\]]/g, '') || undefined), 'listening');
  } catch (cause) {
    const cure = 'End what is listening there, or choose another address, as in -addr=127.0.0.1:4191.';
    throw new PilotError(`pilot cannot listen at ${address}: ${messageOf(cause)}`, cure, { cause });
  }
  return (server.address() as AddressInfo).port;
}
