import { allCallsIn, type Job } from '../ci/job.js';
import type { Files } from '../files.js';
import { PRESETS } from '../presets.js';
import { type FoundService, fromComposeFiles, type TestEnvironment, withInnerPorts } from './read.js';

const COMPOSE_UP = /^docker[ -]compose\b.* up\b(.*)/;
const STARTS_SERVER = /^(systemctl start|service \S+ start|docker run|pg_ctl|redis-server|mongod)\b/;
const SERVER_ACTION = /postgres|\bpg\b|mysql|mariadb|redis|mongo|elasticsearch|compose/i;

/**
 * The services that the tests have. CI is known to run them, so its word is final: a devcontainer's or a compose
 * file's services may be for development alone, and count only where CI is silent or starts servers by hand.
 */
export function testEnvironmentsOf(
  testJobs: readonly Job[],
  devcontainer: TestEnvironment | null,
  files: Files,
): TestEnvironment[] {
  const fromJobs = testJobs.map((job) => ({ ...job, env: variablesOf(job) }));
  const lines = allCallsIn(testJobs).map(({ line }) => line);
  const started = lines.flatMap((line) => COMPOSE_UP.exec(line)?.[1] ?? []);
  const isFinal =
    testJobs.some(({ services }) => services.length > 0) || (testJobs.length > 0 && !testJobs.some(startsServers));
  if (started.length === 0 && isFinal) return fromJobs;
  const named = started.flatMap((text) => text.split(' ').filter((word) => /^[a-z]/i.test(word)));
  const [composed] = [
    ...(started.length === 0 && devcontainer?.services.length ? [devcontainer] : []),
    ...fromComposeFiles(files, named),
  ];
  if (composed === undefined) return fromJobs;

  if (started.length === 0) return [...fromJobs, { ...composed, env: withInnerPorts(composed.env, composed.services) }];
  // A job reaches what it starts from outside, with variables of its own.
  return [
    ...fromJobs.map((job) => ({ ...job, env: withInnerPorts(job.env, composed.services) })),
    { ...composed, env: {} },
  ];
}

/** Whether a job starts a database or the like in a step, and not as a service. */
export function startsServers(job: Job): boolean {
  return (
    job.actions.some((action) => SERVER_ACTION.test(action)) ||
    allCallsIn([job]).some(({ line }) => STARTS_SERVER.test(line))
  );
}

/** A job's variables, with those of its steps that test or prepare to. */
export function variablesOf(job: Job): Record<string, string> {
  const steps = job.steps.filter(({ calls }) => calls.some(({ role }) => role === 'test' || role === 'prepare'));
  const all: Record<string, string> = Object.assign({}, job.env, ...steps.toReversed().map(({ env }) => env));
  const kept = Object.entries(all).filter(
    ([name, value]) =>
      !PRESETS.ci_only_variables.some((each) => name.search(each) >= 0) && !value.startsWith('/home/runner'),
  );
  return withInnerPorts(Object.fromEntries(kept), job.services);
}

/** Services share one loopback, so two of a kind would want the same port. */
export function distinct(services: FoundService[]): FoundService[] {
  const kindOf = ({ ready, port, image }: FoundService): string | number => port ?? ready ?? image;
  return services.filter(
    (service) => services.find((other) => other.name === service.name || kindOf(other) === kindOf(service)) === service,
  );
}

export function serviceNotes(environments: TestEnvironment[], kept: FoundService[]): string[] {
  const isKept = (name: string): boolean => kept.some((service) => service.name === name);
  return [
    ...environments.flatMap(({ file, services, unread = [] }) => [
      ...unread
        .filter((name) => !isKept(name))
        .map((name) => `${file} does not say which image the service ${name} has. Add it to sandbox.services.`),
      ...services
        .filter(({ name }) => !isKept(name))
        .map(({ name }) => `The service ${name} of ${file} was left out: it would share a port with another.`),
    ]),
    ...kept
      .filter(({ omitted }) => omitted.length > 0)
      .map(({ name, omitted }) => `The service ${name} lacks ${omitted.join(', ')}. Put throwaway values in its env.`),
  ];
}
