import { Readable, Writable } from 'node:stream';
import { WebSocketHandler } from '@kubernetes/client-node/dist/web-socket-handler.js';
import { z } from 'zod';
import { parseJson } from '../../support/json.js';
import { Tail } from '../../support/tail.js';
import type { RelayLink } from '../relay-client/session.js';
import { callApi } from './errors.js';
import type { Pod } from './pods.js';

interface Exec extends RelayLink {
  /** Null when the link was lost before the program's end was reported. */
  code: Promise<number | null>;
  resize(columns: number, rows: number): void;
  /** Drops the link, on which the program's stdin closes. */
  hangUp(): void;
}

interface ExecRequest {
  container: string;
  argv: readonly string[];
  tty?: boolean;
}

const { StdinStream, StdoutStream, StderrStream, StatusStream, ResizeStream } = WebSocketHandler;

const Status = z.object({
  status: z.string(),
  message: z.string().default(''),
  details: z.object({ causes: z.array(z.object({ reason: z.string().optional(), message: z.string() })) }).optional(),
});

/** Starts a program in a pod. The client's own `Exec` has no back-pressure, and never tells of a lost link. */
export async function exec({ cluster, name }: Pod, { container, argv, tty = false }: ExecRequest): Promise<Exec> {
  const query = new URLSearchParams({ container, stdin: 'true', stdout: 'true', stderr: `${!tty}`, tty: `${tty}` });
  for (const word of argv) query.append('command', word);
  const path = `/api/v1/namespaces/${cluster.namespace}/pods/${name}/exec?${query}`;

  const stderr = new Tail(2000);
  const reports: Buffer[] = [];
  const stdout = new Readable({ read: (): void => socket.resume() });
  let pause = (): void => {};
  const connecting = new WebSocketHandler(cluster.kubeconfig).connect(path, null, (channel, bytes) => {
    if (channel === StdoutStream && bytes.length > 0 && !stdout.push(bytes)) pause();
    if (channel === StderrStream) stderr.write(bytes);
    if (channel === StatusStream) reports.push(bytes);
    return true;
  });
  const socket = await callApi(
    'run a program in a pod',
    // It rejects with the WebSocket's event, which holds the error.
    connecting.catch((event: Error | { error: Error }) => Promise.reject('error' in event ? event.error : event)),
  );
  pause = (): void => socket.pause();

  const send = (channel: number, bytes: Buffer, sent?: () => void): void =>
    socket.send(Buffer.concat([Buffer.of(channel), bytes]), () => sent?.());
  const stdin = new Writable({
    write: (chunk: Buffer, _, done): void => send(StdinStream, chunk, done),
    final(done): void {
      if (WebSocketHandler.supportsClose(socket.protocol)) send(WebSocketHandler.CloseStream, Buffer.of(StdinStream));
      else socket.close();
      done();
    },
  });
  const outcome = new Promise<Outcome>((resolve) => {
    socket.once('close', () => {
      stdout.push(null);
      resolve(outcomeOf(Buffer.concat(reports).toString()));
    });
  });
  return {
    stdin,
    stdout,
    ended: outcome.then(({ explanation }) => `${stderr.text.trim()}\n${explanation}`.trim()),
    code: outcome.then(({ code }) => code),
    resize: (Width, Height): void => send(ResizeStream, Buffer.from(JSON.stringify({ Width, Height }))),
    hangUp: (): void => socket.terminate(),
  };
}

interface Outcome {
  code: number | null;
  explanation: string;
}

function outcomeOf(report: string): Outcome {
  const { data } = Status.safeParse(parseJson(report));
  if (data === undefined) return { code: null, explanation: 'The connection to the cluster was lost.' };
  const { status, message, details } = data;
  const code = status === 'Success' ? '0' : details?.causes.find(({ reason }) => reason === 'ExitCode')?.message;
  if (code === undefined) return { code: null, explanation: message };
  const explanation = code === '137' ? 'Its pod was deleted or evicted, or ran out of memory.' : '';
  return { code: Number(code), explanation };
}
