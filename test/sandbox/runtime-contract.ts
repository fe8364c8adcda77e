import { describe, expect, it } from 'vitest';
import { pinnedVersion } from '../../src/sandbox/agent-clis.js';
import { KEPT_SNAPSHOTS, type Runtime, type Sandbox, SandboxFault } from '../../src/sandbox/sandbox.js';
import { sandboxSpec, sh } from '../support/sandboxes.js';
import { itInSoak } from '../support/soak.js';
import { isAlive, sandboxContract, sharesProcessIds } from './contract.js';
import { gatewayContract } from './gateway-contract.js';

const spec = sandboxSpec();
const specFor = (key: object, signIn?: string) => sandboxSpec({ key: { ...spec.key, ...key }, signIn });

/** What every runtime promises, on top of what its sandboxes do. */
export function runtimeContract(makeRuntime: () => Promise<Runtime>, { keepsSignIns = true } = {}) {
  sandboxContract(async () => {
    const runtime = await makeRuntime();
    return () => runtime.open(spec);
  });
  gatewayContract(makeRuntime);

  describe('a lasting sandbox', () => {
    it('starts with an empty clone, writable folders and the gateway as its proxy', async () => {
      const sandbox = await (await makeRuntime()).open(spec);
      const script = `ls -A; touch a "$HOME/a" "$P/a" "$A/a" &&
        echo $HTTPS_PROXY $https_proxy $HTTP_PROXY $http_proxy $NO_PROXY`;
      const { stdout } = await sh(sandbox, script, { env: { P: sandbox.paths.private, A: sandbox.paths.agentHome } });
      expect(stdout).toBe(`${`${sandbox.gateway} `.repeat(4)}localhost,127.0.0.1,::1\n`);
    });

    it('finds the pinned agent CLIs, from a login shell too', async () => {
      const sandbox = await (await makeRuntime()).open(spec);
      const { stdout } = await sh(sandbox, 'claude --version; bash -lc "codex --version"');
      expect(stdout).toContain(pinnedVersion('claude'));
      expect(stdout).toContain(pinnedVersion('codex'));
    });

    it('ends a descendant that left the process group and ignores SIGTERM', async () => {
      const sandbox = await (await makeRuntime()).open(spec);
      const { stdout } = await sh(sandbox, 'node', { stdin: daemon('process.env') });
      expect(await isAlive(sandbox, stdout)).toBe(false);
    });

    it('still runs commands after one removed the clone', async () => {
      const sandbox = await (await makeRuntime()).open(spec);
      await sh(sandbox, 'rm -rf "$CLONE"', { env: { CLONE: sandbox.paths.clone } });
      expect((await sh(sandbox, 'pwd')).stdout).toBe(`${sandbox.paths.clone}\n`);
    });

    it('gives a fault when its relay dies, and opens again with no process left', async () => {
      const runtime = await makeRuntime();
      const sandbox = await runtime.open(spec);
      await expect(sh(sandbox, 'echo $$ > pid; kill -KILL $PPID; exec sleep 600')).rejects.toThrow(SandboxFault);
      await sandbox.close();
      const reopened = await runtime.open(spec);
      const { stdout } = await sh(reopened, 'cat pid');
      expect(stdout).toMatch(/^\d+\n$/);
      if (sharesProcessIds(reopened)) expect(await isAlive(reopened, stdout)).toBe(false);
    });

    it('goes when its plan is discarded, while other plans and the sign-in stay', async () => {
      const runtime = await makeRuntime();
      const [mine, other] = [specFor({}, keepsSignIns ? 'me' : undefined), specFor({ plan: 'other' })];
      const inside = async (opening: Promise<Sandbox>, script: string) => {
        const sandbox = await opening;
        const { stdout } = await sh(sandbox, script, { env: { A: sandbox.paths.agentHome } });
        await sandbox.close();
        return stdout;
      };
      await inside(runtime.open(mine), 'touch work "$A/login"');
      await inside(runtime.open(other), 'touch other-work');
      await runtime.discard('shop', 'plan');
      expect(await inside(runtime.open(mine), 'ls; ls "$A"')).toBe(keepsSignIns ? 'login\n' : '');
      expect(await inside(runtime.open(other), 'ls; ls "$A"')).toBe('other-work\n');
      const elsewhere = inside(runtime.openFresh(specFor({ project: 'blog' }, 'me')), 'ls "$A"');
      if (keepsSignIns) expect(await elsewhere).toBe('login\n');
      else await expect(elsewhere).rejects.toThrow('A sign-in cannot be kept');
    });
  });

  describe('a fresh sandbox', () => {
    function countedSnapshot(digest: string, script = 'pwd > made-in; echo cached > "$HOME/cache"') {
      const snapshot = {
        digest,
        preparations: 0,
        async prepare(sandbox: Sandbox) {
          snapshot.preparations += 1;
          if ((await sh(sandbox, script)).code !== 0) throw new Error('setup failed');
        },
      };
      return snapshot;
    }

    it('starts from a snapshot that is prepared once, at the same path, without the last one’s changes', async () => {
      const runtime = await makeRuntime();
      const snapshot = countedSnapshot('a');
      for (let round = 0; round < 2; round++) {
        const sandbox = await runtime.openFresh(spec, snapshot);
        const { stdout } = await sh(sandbox, 'ls; cat made-in "$HOME/cache"; touch leak; echo leak > "$HOME/cache"');
        expect(stdout).toBe(`made-in\n${sandbox.paths.clone}\ncached\n`);
        await sandbox.close();
      }
      expect(snapshot.preparations).toBe(1);
    });

    it('can build on another snapshot, and a new lasting sandbox can start as one does', async () => {
      const runtime = await makeRuntime();
      const parent = countedSnapshot('a', 'touch first');
      const child = await runtime.openFresh(spec, { ...countedSnapshot('b', 'mv first second'), parent });
      expect((await sh(child, 'ls')).stdout).toBe('second\n');
      await child.close();

      await expect(runtime.open(spec, countedSnapshot('c', 'touch half; false'))).rejects.toThrow('setup failed');
      const lasting = await runtime.open(spec, parent);
      await sh(lasting, 'mv first own');
      await lasting.close();
      expect((await sh(await runtime.open(spec, parent), 'ls')).stdout).toBe('own\n');
    });

    it('keeps nothing of a preparation that failed', async () => {
      const runtime = await makeRuntime();
      await expect(runtime.openFresh(spec, countedSnapshot('a', 'touch half; false'))).rejects.toThrow('setup failed');
      const sandbox = await runtime.openFresh(spec, countedSnapshot('a', 'touch whole'));
      expect((await sh(sandbox, 'ls')).stdout).toBe('whole\n');
    });

    it('replaces one that was left behind, and leaves the lasting one of its key alone', async () => {
      const runtime = await makeRuntime();
      const lasting = await runtime.open(spec);
      await sh(lasting, 'touch kept');
      await sh(await runtime.openFresh(spec), 'touch left');
      expect((await sh(await runtime.openFresh(spec), 'ls')).stdout).toBe('');
      expect((await sh(lasting, 'ls')).stdout).toBe('kept\n');
    });

    itInSoak('keeps only the latest few snapshots', async () => {
      const runtime = await makeRuntime();
      const snapshots = Array.from({ length: KEPT_SNAPSHOTS + 1 }, (_, index) => countedSnapshot(String(index)));
      for (const snapshot of [...snapshots, snapshots[1], snapshots[0]]) {
        await (await runtime.openFresh(spec, snapshot)).close();
      }
      expect(snapshots.map(({ preparations }) => preparations)).toEqual([2, ...Array(KEPT_SNAPSHOTS).fill(1)]);
    });
  });
}

/** A Node program that leaves a stubborn process in a session of its own, holding stdout, and prints its id. */
export function daemon(env: string) {
  return `const child = require('node:child_process').spawn('/bin/sh', ['-c', 'trap "" TERM; echo >&3; exec sleep 60'],
      { detached: true, stdio: ['ignore', 1, 2, 'pipe'], env: ${env} });
    child.stdio[3].once('data', () => { console.log(String(child.pid)); process.exit(0); });`;
}
