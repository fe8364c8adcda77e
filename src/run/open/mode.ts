import type { Config } from '../../config/config.js';
import type { Mode } from '../../core/format/records.js';
import type { Observer } from '../context.js';
import { workingRoles } from '../roles.js';

/** The mode that this config allows. It says what will hold the lanes back. */
export function modeFor(wanted: Mode, config: Config, script: string | null, observer: Observer): Mode {
  if (wanted.jobs === 1 && !wanted.ahead) return wanted;
  const roles = workingRoles(config, false);
  const behindRunner = roles.find(({ runner }) => runner !== null);
  if (behindRunner !== undefined) {
    observer.warn(`Tasks run one at a time: ${behindRunner.name} is behind a runner, which has one clone.`);
    return { ...wanted, jobs: 1, ahead: false };
  }
  const signedIn = script === null ? roles.filter(({ auth }) => auth === 'login').map(({ name }) => name) : [];
  if (signedIn.length > 0 && wanted.jobs > 1) {
    observer.warn(
      `A sign-in serves one attempt at a time, so lanes take turns at ${signedIn.join(' and ')}. A token or an API key lifts that limit.`,
    );
  }
  return wanted;
}
