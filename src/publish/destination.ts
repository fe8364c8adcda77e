import type { Remote } from '../git/remotes.js';
import type { Repository } from '../git/repository.js';
import { PilotError } from '../support/errors.js';
import type { Forge, ForgeDeps, Place, Places } from './forges/forge.js';
import { gitea } from './forges/gitea.js';
import { github } from './forges/github.js';
import { gitlab } from './forges/gitlab.js';

const FORGES = {
  github: { open: github, hosts: /(^|\.)github\.|\.ghe\.com$/, depth: 2 },
  gitlab: { open: gitlab, hosts: /(^|\.)gitlab\./, depth: Number.POSITIVE_INFINITY },
  gitea: { open: gitea, hosts: /(^|\.)(gitea|forgejo|codeberg)\./, depth: 2 },
};

/** Where a stack goes. */
export interface Destination {
  /** The remote that the base branch follows, which takes the requests. */
  target: Remote;
  /** The one that takes the branches. */
  source: Remote;
  isFork: boolean;
}

export async function destinationOf(repository: Repository, base: string): Promise<Destination> {
  const [target, source] = await Promise.all([
    repository.remotes.followedBy(base),
    repository.remotes.forPushing(base),
  ]);
  if (target === null || source === null)
    throw new PilotError('This repository has no remote to publish to.', 'Add one with `git remote add origin URL`.');
  const [one, other] = [target, source].map(
    ({ writtenUrl }) => addressIn(writtenUrl)?.path.toLowerCase() ?? writtenUrl,
  );
  return { target, source, isFork: one !== other };
}

/** The config's `[publish]`. */
interface Stated {
  forge: keyof typeof FORGES | null;
  url: string | null;
}

/** The forge of a destination. It calls nobody yet. */
export function forgeOf(destination: Destination, publish: Stated, deps: ForgeDeps): Forge & Places {
  const [target, source] = [destination.target, destination.source].map(({ name, url, writtenUrl }) => {
    const address = addressIn(writtenUrl) ?? addressIn(url);
    if (address !== null) return address;
    throw new PilotError(
      `The remote ${name} is a folder, which has no pull requests.`,
      'Use `pilot publish --push-only`.',
    );
  }) as [Place, Place];
  const { hostname } = new URL(publish.url ?? target.site);
  const kinds = Object.keys(FORGES) as (keyof typeof FORGES)[];
  const kind =
    publish.forge ??
    (deps.env.GH_HOST === hostname ? 'github' : kinds.find((each) => FORGES[each].hosts.test(hostname)));
  if (kind === undefined)
    throw new PilotError(
      `pilot cannot tell what kind of forge ${hostname} is.`,
      'Set publish.forge to "github", "gitlab" or "gitea", or use `pilot publish --push-only`.',
    );
  // A forge may lie in a folder of its host.
  const placeOf = ({ site, path }: Place): Place => {
    const parts = path.split('/');
    const folder = parts.splice(0, Math.max(0, parts.length - FORGES[kind].depth));
    const stated = publish.url?.replace(/\/$/, '');
    const inside = stated === undefined ? '' : `${new URL(stated).pathname.slice(1)}/`;
    const own = parts.join('/');
    return {
      site: stated ?? [site, ...folder].join('/'),
      path: folder.length === 0 && own.startsWith(inside) ? own.slice(inside.length) : own,
    };
  };
  const places = { target: placeOf(target), source: placeOf(source) };
  return { ...FORGES[kind].open(places, deps), ...places };
}

/** From `https://host/a/b.git`, `ssh://git@host:22/a/b` or `git@host:a/b.git`. Null for a folder. */
function addressIn(remote: string): Place | null {
  const written = remote.includes('://') ? remote : remote.replace(/^([^/:]{2,}):\/?/, 'ssh://$1/');
  const url = URL.canParse(written) ? new URL(written) : null;
  if (url === null || url.hostname === '') return null;
  // The big forges take SSH on port 443 under another name.
  const site = url.protocol.startsWith('http') ? url.origin : `https://${url.hostname.replace(/^(alt)?ssh\./, '')}`;
  return { site, path: url.pathname.replace(/^\/|(\.git)?\/*$/g, '') };
}
