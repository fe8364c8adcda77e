import { once } from 'node:events';
import type { ServerHttp2Stream } from 'node:http2';
import { json } from 'node:stream/consumers';
import type { Commands } from './commands.js';
import { forward } from './forward.js';
import type { Gateway } from './gateway.js';
import type { Route, RunRequest } from './protocol.js';

type Handler = (stream: ServerHttp2Stream, mark: string) => void | Promise<void>;

export function createRoutes(commands: Commands, gateway: Gateway, port: number): Record<Route, Handler> {
  return {
    hello: (stream): void => reply(stream, { port }),
    accept: (stream, mark): void => gateway.accept(mark, stream),
    'hang-up': (stream, mark): void => {
      gateway.hangUp(mark);
      reply(stream, {});
    },
    forward: async (stream, authority): Promise<void> => {
      await forward(authority, port);
      reply(stream, {});
    },
    stdin: (stream, mark): void => {
      commands.entry(mark).stdin = stream;
      stream.once('end', () => reply(stream, {}));
    },
    stdout: (stream, mark): void => {
      stream.respond();
      commands.entry(mark).stdout = stream;
    },
    stderr: (stream, mark): void => {
      stream.respond();
      commands.entry(mark).stderr = stream;
    },
    run: async (stream, mark): Promise<void> =>
      reply(stream, await commands.run(mark, (await json(stream)) as RunRequest)),
    stop: (stream, mark): void => {
      commands.stop(mark);
      reply(stream, {});
    },
    hold: async (stream, mark): Promise<void> => {
      commands.entry(mark);
      stream.respond();
      await once(stream.resume(), 'end');
      await commands.release(mark);
      stream.end('{}');
    },
  };
}

function reply(stream: ServerHttp2Stream, body: object): void {
  if (stream.destroyed || stream.closed) return;
  stream.respond();
  stream.end(JSON.stringify(body));
}
