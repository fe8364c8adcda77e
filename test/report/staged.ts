import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { initialState } from '../../src/core/state/fold.js';
import { runNameOf, tokenFor } from '../../src/report/server/grants.js';
import { keyOf } from '../../src/store/all-plans.js';
import { Inbox } from '../../src/store/inbox.js';
import { Journal } from '../../src/store/journal.js';
import { foldersOf } from '../../src/store/places.js';
import { tryLock } from '../../src/support/lock.js';
import { Night, type Scene } from '../core/night.js';
import { project } from '../support/project.js';

/** A repository whose journal is that of a night played in process, for the real server to show. No agent runs. */
export function staged(scene: Scene = {}, config = {}) {
  const shop = project({ config });
  const run = foldersOf({ root: shop.root, gitDir: join(shop.root, '.git') }, 'plan');
  const night = new Night(scene);
  night.now = Date.now() - 3_600_000;
  night.entries[0].at = new Date(night.now).toISOString();
  Object.assign(night.entries[0].inputs, {
    configText: shop.read('koryluspilot.toml'),
    configPath: 'koryluspilot.toml',
  });
  night.state = initialState(night.entries[0]);
  let time = night.now;
  const journal = Journal.create(run, () => time, night.entries[0]);
  let written = 1;
  const inbox = new Inbox(run.record);
  /** Writes what the night has done since. */
  const save = () => {
    for (; written < night.entries.length; written++) {
      time = Date.parse(night.entries[written].at);
      journal.append(night.entries[written]);
    }
  };
  return {
    ...shop,
    night,
    inbox,
    save,
    /** Takes the inbox as a run does, and goes on. */
    goOn(until?: string) {
      inbox.deliver(
        {
          get state() {
            return night.state;
          },
          append: (...events) => night.record(events) && [],
        },
        () => {},
      );
      night.run(until);
      save();
    },
    /** From now on a process holds the run. */
    async hold() {
      const lock = await tryLock(run.record);
      onTestFinished(() => lock.release());
      return lock;
    },
    linkTo(url: string, about: string, { scope = 'stop', lifetime = 60_000 } = {}) {
      const grant = { scope, about, plan: keyOf(run), run: runNameOf(night.state), expires: Date.now() + lifetime };
      return new URL(`/_koryluspilot/link/${tokenFor(grant, shop.dataDir)}`, url).href;
    },
  };
}
