import { join } from 'node:path';
import { modelHosts } from '../../agents/access.js';
import type { Config, RoleConfig } from '../../config/config.js';
import type { RefusedHost } from '../../core/state/state.js';
import { SetupFailed } from '../../gate/snapshots.js';
import { Broker } from '../../sandbox/broker/broker.js';
import type { Uplink } from '../../sandbox/broker/uplink.js';
import { uplinkOf } from '../../sandbox/broker/uplink.js';
import { openRunnerSandbox } from '../../sandbox/runner/sandbox.js';
import { type Runtime, type Sandbox, type SandboxKey, type Snapshot, wrapPreparation } from '../../sandbox/sandbox.js';
import { orElse, swallow } from '../../support/debug.js';
import type { Environment } from '../../support/environment.js';
import { PilotError } from '../../support/errors.js';
import { GateSandboxes } from './gate-sandboxes.js';
import { closeWithBroker, type SandboxWithBroker, withSetupHosts } from './with-broker.js';

export interface SandboxesOptions {
  config: Config;
  /** Null for a config of runners alone. */
  runtime: Runtime | null;
  project: string;
  plan: string;
  repoRoot: string;
  dataDir: string;
  /** For runners, which start with the person's environment. */
  env: Environment;
  scripted: boolean;
  /** What a role's sandbox holds when it is new. */
  startingPoint?(): Promise<Snapshot | undefined>;
  onRefused(refusal: RefusedHost): void;
}

/** One lane's sandboxes. It opens each role's once, and the gate's anew each time. */
export class Sandboxes {
  readonly #options: SandboxesOptions;
  readonly lane: number;
  /** Shared by all lanes. */
  readonly #lanes: Map<number, Sandboxes>;
  readonly #byRole = new Map<string, Promise<SandboxWithBroker>>();
  /** Read once, since `sandbox.ca_file` may leave the person's checkout during the night. */
  readonly #uplink: Uplink | undefined;
  readonly gates: GateSandboxes;

  constructor(options: SandboxesOptions, lane = 0, lanes = new Map<number, Sandboxes>()) {
    this.#options = options;
    this.lane = lane;
    const { runtime, env, config, repoRoot } = options;
    const first = lanes.get(0);
    this.#uplink = first
      ? first.#uplink
      : runtime === null
        ? undefined
        : uplinkOf(env, config.sandbox.caFile, repoRoot);
    this.#lanes = lanes.set(lane, this);
    const { runtime: kind, setup, services } = config.sandbox;
    this.gates = new GateSandboxes({
      open: (place, snapshot): Promise<SandboxWithBroker> => this.#openGate(place, snapshot),
      // A second would double the services' memory or take a cluster's quota. On the host it would run setup again.
      canOverlap: services.length === 0 && (kind === 'docker' || (kind === 'host' && setup.length === 0)),
      hasSetup: setup.length > 0,
    });
  }

  inLane(lane: number): Sandboxes {
    return this.#lanes.get(lane) ?? new Sandboxes(this.#options, lane, this.#lanes);
  }

  forRole(role: RoleConfig): Promise<SandboxWithBroker> {
    const open = async (): Promise<SandboxWithBroker> => {
      const broker = this.#broker(role.name, []);
      return { sandbox: await this.#openForRole(role, broker), broker };
    };
    const current = this.#byRole.get(role.name) ?? open();
    this.#byRole.set(role.name, current);
    return current;
  }

  /** What to lock while an attempt uses the role's sign-in, if it uses one. */
  signInLockOf(role: RoleConfig): string | undefined {
    const signIn = this.#signInOf(role);
    return signIn === undefined ? undefined : signInLock(this.#options.dataDir, signIn);
  }

  /** Work that only saves time later. `forRole` waits for it, and meets by itself whatever went wrong in it. */
  warm(role: RoleConfig, prepare: (current: SandboxWithBroker) => Promise<unknown>): void {
    const current = this.forRole(role);
    this.#byRole.set(
      role.name,
      current.then((open) => prepare(open).then(() => open, orElse(open))),
    );
    this.#byRole.get(role.name)?.catch(swallow);
  }

  /** Closes those of every lane. */
  async close(): Promise<void> {
    await Promise.all([...this.#lanes.values()].map((lane) => lane.closeLane()));
  }

  async closeLane(): Promise<void> {
    const opening = [...this.#byRole.values()];
    this.#byRole.clear();
    const ready = (await Promise.allSettled(opening)).flatMap((each) =>
      each.status === 'fulfilled' ? each.value : [],
    );
    await Promise.all([...ready.map(closeWithBroker), this.gates.close()]);
  }

  /** It has no sign-in, and its broker refuses every model's host even when `allow_hosts` covers it. */
  async #openGate(place: string, snapshot: Snapshot | undefined): Promise<SandboxWithBroker> {
    const { config, repoRoot, env } = this.#options;
    const broker = this.#broker('gate', modelHosts(Object.values(config.roles)));
    const spec = { key: this.#key(place), onConnection: broker.accept.bind(broker) };
    try {
      const prefix = config.gate.runner;
      const sandbox = await (prefix === null
        ? this.#runtime().openFresh(spec, this.#withSetupHosts(snapshot, broker))
        : openRunnerSandbox({ prefix, repoRoot, env, cloneDir: null }));
      return { sandbox, broker };
    } catch (error) {
      broker.close();
      throw error;
    }
  }

  async #openForRole(role: RoleConfig, broker: Broker): Promise<Sandbox> {
    const { repoRoot, env, dataDir, project, scripted } = this.#options;
    const onConnection = broker.accept.bind(broker);
    if (role.runner === null) {
      const spec = { key: this.#key(role.name), signIn: this.#signInOf(role), onConnection };
      const snapshot = this.#withSetupHosts(await this.#options.startingPoint?.(), broker);
      // The agent may be the one to mend a setup that fails.
      return this.#runtime()
        .open(spec, snapshot)
        .catch((error) => (error instanceof SetupFailed ? this.#runtime().open(spec) : Promise.reject(error)));
    }
    const cloneDir = join(dataDir, project, 'clones', role.signIn);
    return openRunnerSandbox({ prefix: role.runner, repoRoot, env, cloneDir, ...(scripted ? { onConnection } : {}) });
  }

  #withSetupHosts(snapshot: Snapshot | undefined, broker: Broker): Snapshot | undefined {
    return wrapPreparation(snapshot, (sandbox, prepare) =>
      withSetupHosts(broker, this.#options.config, () => prepare(sandbox)),
    );
  }

  #broker(role: string, denyHosts: readonly string[]): Broker {
    const { config, onRefused } = this.#options;
    return new Broker({
      allowHosts: config.sandbox.allowHosts,
      denyHosts,
      uplink: this.#uplink,
      onRefused: ({ host, port, reason }): void => onRefused({ role, host: `${host}:${port}`, reason }),
    });
  }

  #key(role: string): SandboxKey {
    return { project: this.#options.project, plan: this.#options.plan, lane: this.lane, role };
  }

  #signInOf(role: RoleConfig): string | undefined {
    return role.auth === 'login' && role.runner === null && !this.#options.scripted ? role.signIn : undefined;
  }

  #runtime(): Runtime {
    if (this.#options.runtime !== null) return this.#options.runtime;
    throw new PilotError(
      'The plan has commands to verify, but every role is behind a runner and the gate has none.',
      'Set gate.runner, and run again with -approve.',
    );
  }
}

/** Sign-ins are shared by all of the user's projects, so their locks are too. */
export function signInLock(dataDir: string, signIn: string): string {
  return join(dataDir, 'sign-ins', signIn);
}
