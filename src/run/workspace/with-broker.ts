import type { Config } from '../../config/config.js';
import type { Broker } from '../../sandbox/broker/broker.js';
import type { Sandbox } from '../../sandbox/sandbox.js';

/** A sandbox with its only way out. */
export interface SandboxWithBroker {
  sandbox: Sandbox;
  broker: Broker;
}

/** Opens `sandbox.setup_hosts` for as long as the work takes. */
export function withSetupHosts<T>(broker: Broker, { sandbox }: Config, work: () => Promise<T>): Promise<T> {
  const { revoke } = broker.grant({ hosts: sandbox.setupHosts });
  return work().finally(revoke);
}

export function closeWithBroker({ sandbox, broker }: SandboxWithBroker): Promise<void> {
  return sandbox.close().finally(() => broker.close());
}
