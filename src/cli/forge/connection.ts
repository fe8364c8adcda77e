import type { Config } from '../../config/config.js';
import { CONFIG_FILE } from '../../config/file.js';
import type { RunState } from '../../core/state/state.js';
import type { Hub } from '../../git/hub.js';
import type { Repository } from '../../git/repository.js';
import { type Destination, destinationOf, forgeOf } from '../../publish/destination.js';
import type { Forge, Places } from '../../publish/forges/forge.js';
import { Trust } from '../../publish/trust.js';
import { approvedConfig } from '../../run/open/inputs.js';
import { openHub } from '../../run/session.js';
import { dispatcherFor } from '../../sandbox/broker/outbound.js';
import { uplinkOf } from '../../sandbox/broker/uplink.js';
import { groupBy } from '../../support/group.js';
import { counted, oneLine } from '../../support/text.js';
import { dataDir } from '../data-dir.js';
import { configIfAny } from '../locate.js';
import { say } from '../views/say.js';

/** A repository's way to its forge. */
export interface Connection {
  repository: Repository;
  destination: Destination;
  forge: Forge & Places;
  trust: Trust;
}

export async function connect(repository: Repository, base: string, config: Config): Promise<Connection> {
  const destination = await destinationOf(repository, base);
  const forge = forgeOf(destination, config.publish, {
    env: process.env,
    tell: say,
    dispatcherFor: (url) => dispatcherFor(url, uplinkOf(process.env, config.sandbox.caFile, repository.root)),
  });
  return { repository, destination, forge, trust: new Trust(forge, config.publish.trusted) };
}

/** `[publish]` is read as it is now, since no agent's work depends on it and it is often written only the next day. */
export async function connectRun(repository: Repository, state: RunState): Promise<Connection & { hub: Hub }> {
  const config =
    (await configIfAny(repository.root, undefined, state.inputs.configPath || CONFIG_FILE)) ?? approvedConfig(state);
  return { ...(await connect(repository, state.base.source, config)), hub: await hubOf(state) };
}

export function hubOf({ project }: RunState): Promise<Hub> {
  return openHub(project, { dataDir: dataDir(), env: process.env });
}

export function sayPassedOver({ passedOver }: Trust): void {
  for (const [author, comments] of groupBy(passedOver, (each) => each.author)) {
    say(
      `Passed over ${counted(comments.length, 'text')} by ${oneLine(author)}, who has no write access and is not in publish.trusted:`,
    );
    for (const { url } of comments) say(`  ${oneLine(url)}`);
  }
}
