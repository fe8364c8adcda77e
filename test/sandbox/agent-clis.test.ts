import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { fetchAgentCli, pinnedVersion } from '../../src/sandbox/agent-clis.js';
import { programsFor } from '../../src/sandbox/packages.js';
import type { Platform } from '../../src/sandbox/platform.js';
import { PilotError } from '../../src/support/errors.js';
import { roleOf } from '../agents/scene.js';
import { scratchDir, writeFiles } from '../support/scratch.js';

const ALPINE_ON_ARM: Platform = { os: 'linux', arch: 'arm64', musl: true };

/** An npm that packs these files, whatever it is asked for, and notes each request. */
function scene(files: string[]) {
  const dir = scratchDir();
  writeFiles(dir, {
    ...Object.fromEntries(files.map((path) => [`package/${path}`, ''])),
    'bin/npm': '#!/bin/sh\nfor spec; do :; done\necho "$spec" >> "$SCENE/asked"\ntar -czf cli.tgz -C "$SCENE" package',
  });
  chmodSync(join(dir, 'bin/npm'), 0o755);
  const options = { cacheDir: join(dir, 'cache'), env: { PATH: `${dir}/bin:${process.env.PATH}`, SCENE: dir } };
  return { options, asked: () => readFileSync(join(dir, 'asked'), 'utf8') };
}

describe('fetching an agent CLI', () => {
  it('asks npm once for the platform’s package, however many want it at the same time', async () => {
    const { options, asked } = scene(['claude']);
    const [cli] = await Promise.all([1, 2, 3].map(() => fetchAgentCli('claude', ALPINE_ON_ARM, options)));
    expect(asked()).toBe(`@anthropic-ai/claude-code-linux-arm64-musl@${pinnedVersion('claude')}\n`);
    expect(readdirSync(cli.binDir)).toEqual(['claude']);
  });

  it('keeps Codex’s helpers beside it, and leaves out its voice support', async () => {
    const files = ['bin/codex', 'codex-resources/bwrap', 'codex-resources/voice/lib/a.so'];
    const { options, asked } = scene(files.map((path) => `vendor/some-target/${path}`));
    const { dir } = await fetchAgentCli('codex', ALPINE_ON_ARM, options);
    expect(asked()).toBe(`@openai/codex@${pinnedVersion('codex')}-linux-arm64\n`);
    expect(readdirSync(dir, { recursive: true }).sort()).toEqual(['bin', files[0], 'codex-resources', files[1]]);
  });

  it('gives a role’s own version a name of its own, and fetches only what the roles use', async () => {
    const roles = [roleOf('opencode', { version: '1.2.3' }), roleOf('gemini', { runner: ['env'] }), roleOf('acp')];
    expect(programsFor(roles)).toEqual(['opencode@1.2.3', 'rg']);
    const { options, asked } = scene(['bin/opencode']);
    const { binDir } = await fetchAgentCli('opencode@1.2.3', ALPINE_ON_ARM, options);
    expect(asked()).toBe('opencode-linux-arm64-musl@1.2.3\n');
    expect(readdirSync(binDir)).toEqual(['opencode@1.2.3']);
  });

  it.each([[[]], [['README.md']]])('caches nothing when npm fails or the program is missing (%j)', async (files) => {
    const { options } = scene(files);
    await expect(fetchAgentCli('claude', ALPINE_ON_ARM, options)).rejects.toThrow(PilotError);
    expect(readdirSync(join(options.cacheDir, 'agent-clis'))).toEqual([]);
  });
});
