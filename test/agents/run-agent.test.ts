import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { AgentCall } from '../../src/agents/run-agent.js';
import { SandboxFault } from '../../src/sandbox/sandbox.js';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { agentScene } from './scene.js';

const print = (line: object) => `echo '${JSON.stringify(line)}'`;
const RESULT = print({ type: 'result', is_error: false, structured_output: { summary: 'Done' } });
const TOOL_STARTS = print({ type: 'assistant', message: { content: [{ type: 'tool_use', id: 'a', name: 'Bash' }] } });
const TOOL_ENDS = print({ type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 'a' }] } });

/** A shell script in the place of `claude`, for what the real one cannot be made to do. */
async function standIn(...commands: string[]) {
  const bin = scratchDir();
  writeFiles(bin, { claude: ['#!/bin/sh', ...commands].join('\n') });
  chmodSync(join(bin, 'claude'), 0o755);
  const { play, sandbox } = await agentScene('claude');
  const env = { PATH: `${bin}:/usr/bin:/bin` };
  return { sandbox, run: (overrides: Partial<AgentCall> = {}) => play({}, { env, ...overrides }) };
}

test('a CLI that gives its result and never exits keeps its success', async () => {
  const { run } = await standIn(RESULT, 'sleep 600');
  expect((await run()).ending).toEqual({ type: 'result', value: { summary: 'Done' } });
});

test('silence after a tool has ended is idleness', async () => {
  const { run } = await standIn(TOOL_STARTS, TOOL_ENDS, 'sleep 600');
  expect((await run({ limits: { step: 120_000, idle: 500 } })).failure?.cause).toBe('idle');
});

test('a quiet tool is no hang, but the step limit still ends it, whatever the CLI says then', async () => {
  const { run } = await standIn(`stop() { ${RESULT}; exit; }; trap stop TERM`, TOOL_STARTS, 'sleep 600 & wait');
  expect((await run({ limits: { step: 3000, idle: 2000 } })).failure?.cause).toBe('timeout');
});

test('a line of 70 MB is logged and skipped, and a last line needs no newline', async () => {
  const { run } = await standIn('head -c 70000000 /dev/zero; echo', `${RESULT} | tr -d '\\n'`);
  const { ending, events, logFile } = await run();
  expect(ending.type).toBe('result');
  expect(events[0]).toEqual({ type: 'notice', text: expect.stringContaining('too long') });
  // A pattern for so long a run of NULs can overflow the stack.
  const squeezed = readFileSync(logFile).filter((byte, index, all) => byte !== 0 || all[index - 1] !== 0);
  const logged = Buffer.from(squeezed).toString().replaceAll('\0', '0');
  expect(logged).toMatch(/^0\n\[pilot left out [\d,]+ bytes here\]\n0\n\{.*"Done"\}\}$/);
});

test('a CLI that dies without a final event is reported with the end of its stderr', async () => {
  const { run } = await standIn('seq 5000 >&2', 'echo out of cheese >&2', 'exit 3');
  const { failure, logFile } = await run();
  expect(failure).toEqual({ cause: 'other', message: expect.stringMatching(/code 3.{1,2100}out of cheese$/s) });
  expect(readFileSync(`${logFile}.stderr`, 'utf8')).toMatch(/^1\n2\n/);
});

test('exit 0 without a result is no success', async () => {
  const { run } = await standIn('echo All done!');
  expect((await run()).failure?.cause).toBe('no_result');
});

test('a listener that throws ends the CLI and fails the attempt', async () => {
  const { run } = await standIn(TOOL_STARTS, 'sleep 600');
  const onEvent = () => {
    throw new Error('the journal is full');
  };
  await expect(run({ onEvent })).rejects.toThrow('the journal is full');
});

test('a sandbox that breaks is a fault, not a failure of the agent', async () => {
  const { run, sandbox } = await standIn(TOOL_STARTS, 'sleep 600');
  await expect(run({ onEvent: () => void sandbox.close() })).rejects.toThrow(SandboxFault);
});
