import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import type { ServiceConfig } from '../../config/config.js';
import { swallow } from '../../support/debug.js';
import { PilotError } from '../../support/errors.js';
import { Tail } from '../../support/tail.js';
import { indent, plain } from '../../support/text.js';
import { closeOnError, type Sandbox, type SandboxSpec } from '../sandbox.js';
import { type ContainerTemplate, keyLabels, removeContainer } from './container.js';
import { ifPresent, withEngine } from './errors.js';
import { labels } from './labels.js';
import { startSandbox } from './sandbox.js';
import { stdoutOf } from './streams.js';

interface Deps {
  docker: Docker;
  template: ContainerTemplate;
  /** The sandbox's container, whose loopback the services share. */
  main: Docker.Container;
  /** For a sandbox of which nothing is kept. */
  removeOnClose?: boolean;
}

const READY_DEADLINE_MS = 120_000;
const POLL_MS = 250;

/** A side container would outlive the sandbox, so it too ends when pilot lets go of its stdin or dies. */
const EXIT_WITH_STDIN = `
exec 3<&0
( { while read -r line; do :; done; kill -KILL $$; } <&3 & )
exec "$@" </dev/null 3<&-`;

const CONNECTS = "require('net').connect(process.argv[1], 'localhost', () => process.exit(0))";

/** Starts a sandbox and its services, with no data from before, and waits for them. Closing it removes them. */
export async function startWithServices(spec: SandboxSpec, deps: Deps): Promise<Sandbox> {
  const sandbox = await startSandbox(deps.main, spec);
  const made: Docker.Container[] = [];
  let closing: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    // Podman keeps a container while another shares its network. The next open removes what could not be removed now.
    await Promise.allSettled(made.map(removeContainer));
    await sandbox.close();
    if (deps.removeOnClose) await removeContainer(deps.main).catch(swallow);
  };
  const served: Sandbox = { ...sandbox, close: () => (closing ??= close()) };
  const add = async (service: ServiceConfig): Promise<void> => {
    const container = await create(service, deps);
    made.push(container);
    await start(service, container, deps.main);
  };
  // In order, so that a service can count on those above it.
  for (const service of deps.template.services) {
    await closeOnError(served, () => withEngine(`start the service ${service.name}`, () => add(service)));
  }
  return served;
}

async function create(service: ServiceConfig, { docker, template, main }: Deps): Promise<Docker.Container> {
  const { Config: image } = await docker.getImage(service.image).inspect();
  const argv = [...[image.Entrypoint ?? []].flat(), ...(service.command ?? image.Cmd ?? [])];
  if (argv.length === 0) {
    throw new PilotError(`The image of the service ${service.name} has no command.`, 'Give the service a `command`.');
  }
  const { memoryBytes, pids } = template.limits;
  const settings: Docker.ContainerCreateOptions = {
    Image: service.image,
    Entrypoint: ['/bin/sh', '-c', EXIT_WITH_STDIN, 'sh', ...argv],
    Cmd: [],
    Env: Object.entries(service.env).map(([name, value]) => `${name}=${value}`),
    Healthcheck: { Test: ['NONE'] },
    OpenStdin: true,
    StdinOnce: true,
    Labels: labels({ ...keyLabels(template), kind: 'service', serves: template.kind, service: service.name }),
    HostConfig: {
      // The wrapper could not kill process 1.
      Init: true,
      NetworkMode: `container:${main.id}`,
      // Database images start as root, and need the usual capabilities to become their own user.
      CapDrop: ['NET_RAW', 'MKNOD'],
      SecurityOpt: ['no-new-privileges'],
      Memory: memoryBytes,
      MemorySwap: memoryBytes,
      PidsLimit: pids,
      ShmSize: 256 * 2 ** 20,
    },
  };
  const container = await docker.createContainer(settings);
  const sh: Readable | null = await ifPresent(container.infoArchive({ path: '/bin/sh' }));
  // An answer that is never read keeps its connection open, and pilot alive.
  sh?.resume();
  if (sh !== null) return container;
  // An image without sh cannot have the wrapper.
  await removeContainer(container);
  return docker.createContainer({ ...settings, Entrypoint: argv });
}

/** Resolves once the service is ready. */
async function start(service: ServiceConfig, container: Docker.Container, main: Docker.Container): Promise<void> {
  const attachment = await container.attach({ stream: true, stdin: true, stdout: true, stderr: true, hijack: true });
  const output = new Tail(2000);
  const keep = (chunk: Buffer): void => void output.write(chunk);
  const stdout = stdoutOf(attachment, keep).on('data', keep);
  const ended = new Promise<void>((resolve) => stdout.once('close', resolve));
  await container.start();

  const { name, ready, port } = service;
  if (ready === null && port === null) return;
  const over = new AbortController();
  const poll = async (): Promise<null> => {
    const [place, argv] =
      ready === null ? [main, ['/opt/pilot/node', '-e', CONNECTS, `${port}`]] : [container, ['sh', '-c', ready]];
    while (!(await succeeds(place, argv))) await sleep(POLL_MS, undefined, { signal: over.signal });
    return null;
  };
  const failure = await Promise.race([
    poll(),
    ended.then(() => 'ended before it was ready'),
    sleep(READY_DEADLINE_MS, `was not ready after ${READY_DEADLINE_MS / 1000}s`, { signal: over.signal }),
  ]).finally(() => over.abort());
  if (failure === null) return;
  throw new PilotError(
    `The service ${name} ${failure}. Its last output:\n${indent(plain(output.text.trim()) || '(none)', '  ')}`,
    `Check its env, command and ${ready === null ? 'port' : 'ready'} under [[sandbox.services]], then run \`pilot doctor\`.`,
  );
}

async function succeeds(container: Docker.Container, argv: string[]): Promise<boolean> {
  try {
    const exec = await container.exec({ Cmd: argv, AttachStdout: true, AttachStderr: true });
    await text(await exec.start({}));
    return (await exec.inspect()).ExitCode === 0;
  } catch (error) {
    swallow(error);
    // The container has ended, which its output stream tells.
    return false;
  }
}
