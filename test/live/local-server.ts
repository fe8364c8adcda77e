import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { vi } from 'vitest';

const FOLDER = join(process.env.PILOT_TOOLCHAINS_DIR || '/var/tmp/toolchains', 'live');
export const CONTEXT = 16_384;
const LONGEST_REPLY = 400;

/** llama.cpp on the loopback, with a small model that it fetches once. */
export async function startLocalModel(model: string) {
  const { stdout: file } = await execa(join(import.meta.dirname, 'local-model'), [FOLDER, model], {
    stderr: 'inherit',
  });
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  const flags = {
    model: file,
    port,
    parallel: 1,
    'ctx-size': CONTEXT,
    // The model was trained on half that context.
    'rope-scaling': 'yarn',
    'rope-scale': 2,
    'override-kv': `llama.context_length=int:${CONTEXT}`,
    // conda-forge builds for SSE3, in which only 32-bit numbers are fast. The weights are left so too.
    'cache-type-k': 'f32',
    'cache-type-v': 'f32',
    'flash-attn': 'off',
    'cache-ram': 0,
    'n-predict': LONGEST_REPLY,
    'chat-template-file': join(import.meta.dirname, 'template.jinja'),
    'log-file': join(FOLDER, 'server.log'),
  };
  const args = Object.entries(flags).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const server = execa(join(FOLDER, 'env/bin/llama-server'), ['--jinja', '--offline', ...args], {
    env: {},
    extendEnv: false,
    stdio: 'ignore',
    reject: false,
  });
  const url = `http://127.0.0.1:${port}`;
  await vi.waitUntil(
    () =>
      fetch(`${url}/health`).then(
        ({ ok }) => ok,
        () => false,
      ),
    { timeout: 120_000, interval: 500 },
  );
  return { url, stop: () => server.kill('SIGKILL') };
}
