import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { describe, expect, it, onTestFinished } from 'vitest';
import { listProcesses, sendSignal } from '../../src/sandbox/relay/processes.js';
import { cleanEngineAfterTest, containersOf, sandboxSpec } from '../support/sandboxes.js';
import { scratchDir } from '../support/scratch.js';
import { cacheDir, engineEnv, sandboxConfig, TOOLS } from '../support/test-machine.js';

const STAND_IN = fileURLToPath(new URL('fixtures/pilot-stand-in.mjs', import.meta.url));
const PATIENTLY = { timeout: 60_000 };

/** What the stand-in needs to use a cluster, and a way to see what runs there. */
type ClusterScene = () => { env: object; options: object; running(): Promise<unknown[]> };

/** How a runtime's sandboxes take what happens to pilot's own process and terminal. */
export function processContract(kind: 'host' | 'docker' | 'kubernetes', cluster?: ClusterScene) {
  function startPilot(script: string, [program, ...args] = [process.execPath, STAND_IN]) {
    const dataDir = scratchDir();
    if (kind === 'docker') cleanEngineAfterTest(dataDir);
    const options = {
      dataDir,
      repoRoot: dataDir,
      cacheDir,
      tools: TOOLS,
      config: sandboxConfig,
      ...cluster?.().options,
    };
    const SCENE = JSON.stringify({ kind, options, key: sandboxSpec().key, script });
    const env = { PATH: process.env.PATH, ...engineEnv, ...cluster?.().env, SCENE, NODE: process.execPath, STAND_IN };
    const child = execa(program, args, { env, extendEnv: false, detached: true, reject: false });
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await child;
    });
    let output = '';
    child.stdout.on('data', (chunk) => {
      output += chunk;
    });
    const prints = async (pattern: RegExp) => {
      await expect.poll(() => output, PATIENTLY).toMatch(pattern);
      return output;
    };
    return { child, dataDir, prints, signalGroup: (signal: NodeJS.Signals) => sendSignal(-Number(child.pid), signal) };
  }

  describe('pilot’s own process', () => {
    it('leaves nothing running when its whole group is killed', async () => {
      const pilot = startPilot('trap "" TERM; sleep 600 & echo $PPID $$ $! ready; wait');
      const pids = (await pilot.prints(/ready/)).split(' ', 3).map(Number);
      const runningHere = async () =>
        kind === 'docker'
          ? (await containersOf(pilot.dataDir)).filter(({ State }) => State !== 'exited')
          : listProcesses().filter(({ pid }) => pids.includes(pid));
      const running = cluster?.().running ?? runningHere;
      expect(await running()).toHaveLength(kind === 'host' ? 3 : 1);
      pilot.signalGroup('SIGKILL');
      await expect.poll(running, PATIENTLY).toEqual([]);
    });

    it('gets a Ctrl-C alone, and exits by itself once its sandbox is closed', async () => {
      const pilot = startPilot('echo ready; read line; exit 5');
      await pilot.prints(/ready/);
      pilot.signalGroup('SIGINT');
      await pilot.prints(/still here/);
      pilot.child.stdin.write('go on\n');
      expect(await pilot.child).toMatchObject({ exitCode: 5, stderr: '' });
    });

    // `script` supplies the terminal, and takes other arguments on macOS.
    it.runIf(process.platform === 'linux')('hands its terminal to an interactive command', async () => {
      const script = `test -t 0 && echo "ready $HTTPS_PROXY"; read name
        until [ "$(stty size)" = "33 77" ]; do sleep 0.1; done; echo "hi $name"; exit 6`;
      const pilot = startPilot(script, ['script', '-qec', 'stty rows 33 cols 77; "$NODE" "$STAND_IN"', '/dev/null']);
      await pilot.prints(/ready http:/);
      pilot.child.stdin.write('Ada\r');
      await pilot.prints(/hi Ada/);
      expect((await pilot.child).exitCode).toBe(6);
    });
  });
}
