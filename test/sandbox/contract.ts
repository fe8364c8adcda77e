import { createHash, randomBytes } from 'node:crypto';
import { PassThrough, Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { type Sandbox, SandboxFault, type Terminal } from '../../src/sandbox/sandbox.js';
import { sh, textSink } from '../support/sandboxes.js';

/** Sets a scene, and returns a way to open the same sandbox as often as the test likes. */
export type Scene = () => Promise<() => Promise<Sandbox>>;

/** What every kind of sandbox promises. */
export function sandboxContract(scene: Scene) {
  const open = async () => (await scene())();

  describe('a command', () => {
    it('runs in the clone, with its streams kept apart and its exit code returned', async () => {
      const sandbox = await open();
      expect(await sh(sandbox, 'pwd; cat; echo oops >&2; exit 3', { stdin: 'héllo' })).toEqual({
        code: 3,
        stdout: `${sandbox.paths.clone}\nhéllo`,
        stderr: 'oops\n',
      });
      expect((await sh(sandbox, 'kill -KILL $$')).code).toBe(137);
      expect(await sh(sandbox, 'cat')).toEqual({ code: 0, stdout: '', stderr: '' });
      expect(await sh(sandbox, 'cat', { stdin: '' })).toEqual({ code: 0, stdout: '', stderr: '' });
      expect(await sh(sandbox, 'echo named > /dev/stderr')).toEqual({ code: 0, stdout: '', stderr: 'named\n' });
    });

    it('exits 127 when its program is missing', async () => {
      const { code, stderr } = await sh(await open(), '', { argv: ['no-such-program'], stdin: 'unread' });
      expect(code).toBe(127);
      expect(stderr).toContain('no-such-program');
    });

    it('gets its arguments and environment untouched, and the next one does not', async () => {
      const sandbox = await open();
      const odd = `a b\n'c' "$d" =`;
      const argv = ['sh', '-c', 'printf "%s|%s" "$ODD" "$1"', 'sh', odd];
      expect((await sh(sandbox, '', { argv, env: { ODD: odd } })).stdout).toBe(`${odd}|${odd}`);
      expect((await sh(sandbox, 'printf %s "$ODD"')).stdout).toBe('');
    });

    it('passes 24 MB of binary data to a slow reader intact, and reads no further ahead than a few windows', async () => {
      const sandbox = await open();
      const [sent, received] = [createHash('sha256'), createHash('sha256')];
      let ahead = 0;
      let furthestAhead = 0;
      function* noise() {
        for (let count = 0; count < 384; count++) {
          const chunk = randomBytes(64 * 1024);
          sent.update(chunk);
          ahead += chunk.length;
          furthestAhead = Math.max(furthestAhead, ahead);
          yield chunk;
        }
      }
      const stdout = new Writable({
        write(chunk, _, done) {
          setTimeout(() => {
            received.update(chunk);
            ahead -= chunk.length;
            done();
          }, 1);
        },
      });
      expect(await sandbox.run({ argv: ['cat'], stdin: Readable.from(noise()), stdout })).toEqual({ code: 0 });
      expect(received.digest('hex')).toBe(sent.digest('hex'));
      expect(furthestAhead).toBeLessThan(12 * 1024 * 1024);
      expect(stdout.writableEnded).toBe(false);
    });

    it('loses nothing to a reader that stalls after the command has exited', async () => {
      let bytes = 0;
      const stdout = new Writable({
        write(chunk, _, done) {
          setTimeout(done, bytes === 0 ? 1500 : 0);
          bytes += chunk.length;
        },
      });
      await sh(await open(), 'head -c 100000 /dev/zero', { stdout });
      expect(bytes).toBe(100_000);
    });

    it('may leave its input unread, and write output that nobody takes', async () => {
      const argv = ['head', '-c', '5000000', '/dev/zero'];
      expect(await (await open()).run({ argv, stdin: Buffer.alloc(8_000_000) })).toEqual({ code: 0 });
    });

    it('runs beside others without mixing their output', async () => {
      const sandbox = await open();
      const words = Array.from({ length: 20 }, (_, index) => `word ${index}`);
      const results = await Promise.all(words.map((stdin) => sh(sandbox, 'cat', { stdin })));
      expect(results.map(({ stdout }) => stdout)).toEqual(words);
    });

    it('gets SIGTERM on abort, and never starts if the abort came first', async () => {
      const sandbox = await open();
      const { stdout, signal } = abortOnOutput();
      const script = 'trap "exit 7" TERM; echo ready; while :; do sleep 0.1; done';
      expect((await sh(sandbox, script, { stdout, signal })).code).toBe(7);
      expect((await sh(sandbox, 'touch started', { signal })).code).toBe(143);
      expect((await sh(sandbox, 'test -e started')).code).toBe(1);
    });

    it('is killed when it ignores the abort', async () => {
      expect((await sh(await open(), 'trap "" TERM; echo ready; sleep 600', abortOnOutput())).code).toBe(137);
    });

    it('is stopped when its input or output breaks', async () => {
      const sandbox = await open();
      const stdin = new Readable({ read: () => stdin.destroy(new Error('disk failed')) });
      expect((await sh(sandbox, 'cat', { stdin })).code).toBe(143);
      const stdout = new Writable({ write: (_chunk, _, done) => done(new Error('disk full')) }).on('error', () => {});
      expect((await sh(sandbox, 'yes', { stdout })).code).toBe(143);
    });

    it('takes with it a background process that holds its stdout', async () => {
      const sandbox = await open();
      const { code, stdout } = await sh(sandbox, 'sleep 600 & echo $!');
      expect(code).toBe(0);
      expect(await isAlive(sandbox, stdout)).toBe(false);
    });
  });

  describe('a sandbox', () => {
    it('has its files again after it was closed', async () => {
      const reopen = await scene();
      const first = await reopen();
      const env = { PRIVATE: first.paths.private };
      await sh(first, 'echo work > file; mkdir -p "$PRIVATE"; echo note > "$PRIVATE/file"', { env });
      await first.close();
      await first.close();
      await expect(sh(first, 'true')).rejects.toThrow(SandboxFault);
      expect((await sh(await reopen(), 'cat file "$PRIVATE/file"', { env })).stdout).toBe('work\nnote\n');
    });

    it('ends a running command when it is closed', async () => {
      const reopen = await scene();
      const sandbox = await reopen();
      const stdout = textSink();
      const running = sh(sandbox, 'echo $$; exec sleep 600', { stdout }).catch((error) => error);
      while (stdout.text() === '') await sleep(10);
      await sandbox.close();
      expect(await running).toBeInstanceOf(SandboxFault);
      if (sharesProcessIds(sandbox)) expect(await isAlive(await reopen(), stdout.text())).toBe(false);
    });

    it('interacts on plain pipes when there is no terminal', async () => {
      const terminal = { stdin: new PassThrough(), stdout: textSink(), stderr: textSink() };
      terminal.stdin.write('Ada\n');
      const argv = ['sh', '-c', 'read name; echo "$GREETING $name"; exit 4'];
      const exit = await (await open()).interact({ argv, env: { GREETING: 'Hi' } }, terminal as Terminal);
      expect(exit).toEqual({ code: 4 });
      expect(terminal.stdout.text()).toBe('Hi Ada\n');
      expect(terminal.stdin.destroyed).toBe(false);
    });
  });
}

/** A container or a pod starts again with process ids of its own, so an old one means nothing there. */
export const sharesProcessIds = ({ kind }: Sandbox) => kind === 'host' || kind === 'runner';

/** A zombie counts as dead: some machines' first process never collects them. */
export async function isAlive(sandbox: Sandbox, pid: string) {
  expect(pid.trim()).toMatch(/^\d+$/);
  const script = 'if [ -d /proc/self ]; then cut -d" " -f3 "/proc/$PID/stat"; else ps -o stat= -p "$PID"; fi';
  return /^[^Z]/.test((await sh(sandbox, script, { env: { PID: pid.trim() } })).stdout.trim());
}

function abortOnOutput() {
  const controller = new AbortController();
  const stdout = new PassThrough().on('data', () => controller.abort());
  return { stdout, signal: controller.signal };
}
