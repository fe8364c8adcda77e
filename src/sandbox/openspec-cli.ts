import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pack } from 'tar-fs';
import { z } from 'zod';
import { messageOf, PilotError } from '../support/errors.js';
import { parseJson } from '../support/json.js';
import { Tail } from '../support/tail.js';
import { type FetchOptions, makeOnce, runNpm } from './agent-clis.js';
import type { Sandbox } from './sandbox.js';

const PACKAGE = '@fission-ai/openspec';
const VERSION = '1.13.2';
const TIME_LIMIT = 120_000;

/** Takes a scratch folder, the folder that holds `openspec`, pilot's Node and arguments, and the CLI as a tar on stdin. */
const RUN = `
set -e
cli=$1 node=$3
rm -rf "$cli" && mkdir -p "$cli" && tar -x -C "$cli"
cd "./$2"
shift 3
[ -x "$node" ] || node=node
HOME=$cli exec "$node" "$cli/node_modules/${PACKAGE}/bin/openspec.js" "$@" </dev/null`;

const answerSchema = z.object({
  items: z
    .array(
      z.object({ issues: z.array(z.object({ level: z.string(), path: z.string().default(''), message: z.string() })) }),
    )
    .default([]),
  status: z.array(z.object({ message: z.string(), fix: z.string().default('') })).default([]),
});

export interface OpenSpecAnswer {
  succeeded: boolean;
  problems: string[];
}

/** Runs the real OpenSpec CLI on a sandbox's clone. The person's npm fetches it, once, without its install scripts. */
export async function runOpenSpec(
  sandbox: Sandbox,
  folder: string,
  args: readonly string[],
  options: FetchOptions,
): Promise<OpenSpecAnswer> {
  const cli = await fetchOpenSpec(options);
  const [stdout, stderr] = [new Tail(2 ** 20), new Tail(1000)];
  const node = sandbox.kind === 'host' ? process.execPath : '/opt/pilot/node';
  const { code } = await sandbox.run({
    argv: ['sh', '-c', RUN, 'sh', `${sandbox.paths.private}/openspec`, folder, node, ...args, '--json'],
    env: { OPENSPEC_TELEMETRY: '0', DO_NOT_TRACK: '1' },
    stdin: Readable.from(pack(cli), { objectMode: false }),
    stdout,
    stderr,
    signal: AbortSignal.timeout(TIME_LIMIT),
  });
  const { items = [], status = [] } = answerSchema.safeParse(parseJson(stdout.text)).data ?? {};
  const problems = [
    // That the archive would be refused is only an INFO.
    ...items
      .flatMap(({ issues }) => issues.filter(({ level, message }) => level !== 'INFO' || /archive/i.test(message)))
      .map(({ path, message }) => `${path} ${message}`),
    ...status.map(({ message, fix }) => `${message} ${fix}`),
  ].map((problem) => problem.trim());
  return {
    succeeded: code === 0,
    problems:
      code !== 0 && problems.length === 0 ? [`openspec exited with code ${code}. ${stderr.text}`.trim()] : problems,
  };
}

export async function fetchOpenSpec({ cacheDir, env, onProgress }: FetchOptions): Promise<string> {
  const dir = join(cacheDir, 'openspec', VERSION);
  await makeOnce(dir, async (staging) => {
    onProgress?.(`Fetching openspec ${VERSION}`);
    const args = ['--prefix', staging, '--no-audit', '--no-fund', `${PACKAGE}@${VERSION}`];
    await runNpm('install', args, staging, env).catch((cause) => {
      throw new PilotError(`Could not fetch ${PACKAGE}: ${messageOf(cause)}`, 'Check that npm works.', { cause });
    });
    return staging;
  });
  return dir;
}
