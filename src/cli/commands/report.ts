import { once } from 'node:events';
import { addressSchema } from '../../config/tables/report.js';
import { planRoute, REPORT_ROUTE } from '../../report/server/routes.js';
import { keyOf } from '../../store/all-plans.js';
import { PilotError } from '../../support/errors.js';
import { findRun } from '../find-run.js';
import { thisRepository } from '../locate.js';
import { pageSettingsOf } from '../page/address.js';
import { servePages } from '../page/server.js';

export async function report(plan: string | undefined, options: { addr?: string }): Promise<number> {
  const repository = await thisRepository();
  const { run, state } = await findRun(repository, plan);
  const settings = await pageSettingsOf(repository.root, state);
  const addr = options.addr ?? settings.addr;
  if (!addressSchema.safeParse(addr).success) {
    throw new PilotError(`${addr} is not an address.`, 'Write a host and a port, as in -addr=127.0.0.1:4190.');
  }
  const server = await servePages({ ...settings, addr }, { here: repository, home: () => keyOf(run) });
  const place = server.describe('The report is', server.isStandingBy ? planRoute(keyOf(run)) : REPORT_ROUTE);
  const standBy = server.isStandingBy ? 'Another pilot serves it now, and this one takes over when that ends.\n' : '';
  process.stdout.write(`${place}\n${standBy}Ctrl-C ends this.\n`);
  await Promise.race(['SIGINT', 'SIGTERM'].map((name) => once(process, name)));
  await server.close();
  return 0;
}
