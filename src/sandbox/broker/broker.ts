import { setMaxListeners } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { addAbortSignal, type Duplex } from 'node:stream';
import { messageOf } from '../../support/errors.js';
import { Forbidden, type Permit, type Resolver, systemResolver } from './address-check.js';
import { entryFor, isDenied, listingOf, type Target } from './host-rules.js';
import { KEY_HEADERS, type ModelRoute, type ReplyListener, refuseModelCall } from './model-route.js';
import { type Authorizer, ESTABLISHED, forward, tunnel } from './proxy.js';
import { DIRECT, type Uplink } from './uplink.js';

export interface Refusal extends Target {
  reason: string;
}

export interface BrokerOptions {
  allowHosts: readonly string[];
  /** These beat `allowHosts` and every grant. */
  denyHosts?: readonly string[];
  onRefused(refusal: Refusal): void;
  resolve?: Resolver;
  uplink?: Uplink;
}

/** What one attempt may reach beyond `allowHosts`. */
export interface Grant {
  hosts?: readonly string[];
  /** The broker's own address inside, for a CLI that asks its proxy for a tunnel even there. */
  gateway?: string;
  /** What answers the calls that are made to the broker itself with this placeholder. */
  endpoint?: { placeholder: string; route: ModelRoute; onReply?: ReplyListener };
}

type OpenGrant = Grant & { lifetime: AbortSignal; revoke(): void };

/** One sandbox's only way out: an HTTP proxy for allowed hosts, and the endpoint for model calls. */
export class Broker {
  readonly #options: Required<BrokerOptions>;
  readonly #grants = new Set<OpenGrant>();
  readonly #lifetime: AbortSignal;
  // An upload or a pause between calls may take any time. The attempt's own limits bound them.
  readonly #server = createServer({ requestTimeout: 0, headersTimeout: 0, keepAliveTimeout: 0 });

  constructor({ denyHosts = [], resolve = systemResolver, uplink = DIRECT, ...options }: BrokerOptions) {
    this.#options = { ...options, denyHosts, resolve, uplink };
    this.#lifetime = this.grant({ hosts: options.allowHosts }).lifetime;
    this.#server.on('connect', (request, client, head) => {
      if ([...this.#grants].some(({ gateway }) => gateway === `http://${request.url}`)) {
        client.write(ESTABLISHED);
        client.unshift(head);
        this.#server.emit('connection', client);
      } else tunnel(request, client, head, this.#authorize).catch(() => client.destroy());
    });
    this.#server.on('request', (request, response) => {
      const served = this.#isModelCall(request)
        ? this.#callModel(request, response)
        : forward(request, response, this.#authorize);
      served.catch(() => response.destroy());
    });
  }

  accept(connection: Duplex): void {
    connection.on('error', () => connection.destroy());
    addAbortSignal(this.#lifetime, connection);
    if (!connection.destroyed) this.#server.emit('connection', connection);
  }

  /** Revoking also cuts the calls and tunnels that the grant let through. */
  grant(grant: Grant): OpenGrant {
    const controller = new AbortController();
    // Every open connection listens to it.
    setMaxListeners(0, controller.signal);
    const revoke = (): void => {
      controller.abort();
      this.#grants.delete(open);
    };
    const open = { ...grant, lifetime: controller.signal, revoke };
    this.#grants.add(open);
    return open;
  }

  close(): void {
    for (const { revoke } of this.#grants) revoke();
  }

  readonly #authorize: Authorizer = async (target, connect) => {
    try {
      return await connect(this.#options.uplink, this.#permitFor(target));
    } catch (error) {
      if (error instanceof Forbidden) this.#options.onRefused({ ...target, reason: error.message });
      throw error;
    }
  };

  #permitFor(target: Target): Permit {
    const { denyHosts, resolve } = this.#options;
    if (isDenied(target, denyHosts)) {
      throw new Forbidden('It serves a model, which this sandbox may not reach whatever sandbox.allow_hosts says.');
    }
    const permits = [...this.#grants].flatMap(({ hosts = [], lifetime }): Permit[] => {
      const listing = listingOf(target, hosts);
      return listing === null ? [] : [{ listing, lifetime, resolve }];
    });
    const permit = permits.find(({ listing }) => listing === 'by_name') ?? permits[0];
    if (permit === undefined) throw new Forbidden(`To allow it, add "${entryFor(target)}" to sandbox.allow_hosts.`);
    return permit;
  }

  /** A CLI that honours the proxy variables may address even the gateway with a whole URL. */
  #isModelCall(request: IncomingMessage): boolean {
    return request.url?.startsWith('/') === true || this.#modelGrantFor(request) !== undefined;
  }

  #modelGrantFor({ headers }: IncomingMessage): OpenGrant | undefined {
    const offered = KEY_HEADERS.map((name) => String(headers[name]).replace(/^bearer /i, ''));
    return [...this.#grants].find(({ endpoint }) => endpoint !== undefined && offered.includes(endpoint.placeholder));
  }

  async #callModel(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const grant = this.#modelGrantFor(request);
    if (grant?.endpoint === undefined) {
      return refuseModelCall(request, response, 'pilot takes model calls only from the attempt that is running.');
    }
    const cut = (): void => void response.destroy();
    grant.lifetime.addEventListener('abort', cut);
    response.on('close', () => grant.lifetime.removeEventListener('abort', cut));
    try {
      await grant.endpoint.route(request, response, this.#options.uplink, grant.endpoint.onReply);
    } catch (error) {
      refuseModelCall(request, response, `pilot could not answer the model call: ${messageOf(error)}`);
    }
  }
}
