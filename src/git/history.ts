import type { Hub, Identity } from './hub.js';
import { objectSizes } from './objects.js';

export interface Commit {
  id: string;
  parents: string[];
  subject: string;
  author: Identity;
  committer: Identity;
}

/** Those that `tip` has and none of `without` has, oldest first. One of those that the hub lacks is passed over. */
export async function commitsOf(hub: Hub, tip: string, without: readonly string[]): Promise<Commit[]> {
  const held = await objectSizes(
    hub.git,
    without.map((id) => ({ id })),
  );
  const input = [tip, ...[...held.keys()].map((id) => `^${id}`), ''].join('\n');
  const format = '--format=%H%x00%P%x00%an%x00%ae%x00%aI%x00%cn%x00%ce%x00%s';
  const listing = await hub.git.text(['log', '--stdin', '--reverse', '--topo-order', format], { input });
  return listing
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [id = '', parents = '', name = '', email = '', date, byName = '', byEmail = '', subject = ''] =
        line.split('\0');
      const people = { author: { name, email, date }, committer: { name: byName, email: byEmail } };
      return { id, parents: parents.split(' ').filter(Boolean), subject, ...people };
    });
}

/** A replay, a rebase and a cherry-pick all keep these. */
export function isCopy(one: Commit, other: Commit): boolean {
  return (
    one.subject === other.subject && one.author.email === other.author.email && one.author.date === other.author.date
  );
}

export function describeCommit({ id, subject, author }: Commit): string {
  return `${id.slice(0, 8)} "${subject}" by ${author.name}`;
}
