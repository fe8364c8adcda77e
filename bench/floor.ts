import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { NO_ABILITIES } from '../src/agents/abilities/abilities.js';
import { adapters } from '../src/agents/adapters.js';
import {
  defaultReviewResult,
  defaultWorkResult,
  resultJsonSchema,
  reviewResultSchema,
  workResultSchema,
} from '../src/agents/results.js';
import { scriptedModel } from '../src/agents/scripted/model.js';
import { fetchAgentCli } from '../src/sandbox/agent-clis.js';
import { hostPlatform } from '../src/sandbox/platform.js';
import { roleOf } from '../test/agents/scene.js';
import { WRITE_NOTE } from '../test/support/project.js';
import { scratchDir, writeFiles } from '../test/support/scratch.js';
import { cacheDir } from '../test/support/test-machine.js';

export const GATE = 'sleep 2';

const STEPS = {
  implement: { tool: 'claude', schema: workResultSchema, defaultResult: defaultWorkResult() },
  review: { tool: 'codex', schema: reviewResultSchema, defaultResult: defaultReviewResult(1) },
  fix: { tool: 'codex', schema: workResultSchema, defaultResult: defaultWorkResult() },
} as const;

/** How long the model takes over each step, and the tasks whose first review asks for a fix. */
export interface Model {
  delays?: Partial<Record<keyof typeof STEPS, number>>;
  fixed?: number[];
}

/** The milliseconds that pilot's CLI calls and gate commands take with no pilot: one gate on the base, then the tasks. */
export async function floor(tasks: number, { delays = {}, fixed = [] }: Model = {}) {
  const dir = scratchDir();
  const clone = join(dir, 'clone');
  await execa('git', ['init', '--quiet', clone]);
  let route: ReturnType<typeof scriptedModel>;
  const server = createServer((request, response) => void route(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const access = {
    kind: 'scripted',
    gateway: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    placeholder: 'made-up',
  } as const;

  let calls = 0;
  const call = async (step: keyof typeof STEPS, task: number) => {
    const { tool, schema, defaultResult } = STEPS[step];
    const { binDir } = await fetchAgentCli(tool, hostPlatform(), { cacheDir, env: {} });
    // pilot gives each attempt an empty home too.
    const paths = { clone, private: dir, agentHome: join(dir, `${step}-${task}-${++calls}`) };
    const unset = { effort: null, conversation: null, budgetUsd: null, behindRunner: false, stepLimit: 60_000 };
    const { argv, env, home } = adapters[tool].launch({
      role: roleOf(tool),
      access,
      abilities: NO_ABILITIES,
      systemPrompt: '',
      paths,
      resultSchema: resultJsonSchema(schema),
      ...unset,
    });
    writeFiles(paths.agentHome, { ...home?.files, '.keep': '' });
    route = scriptedModel(
      { turns: [{ ...(step === 'review' ? {} : WRITE_NOTE), step, delay: delays[step] }] },
      { tool, task: '', step, playedBefore: 0, defaultResult },
    );
    const own = {
      PATH: `${binDir}:${process.env.PATH}`,
      HOME: dir,
      PILOT_TASK: String(task),
      [adapters[tool].home.variable]: paths.agentHome,
    };
    await execa(argv[0], argv.slice(1), {
      cwd: clone,
      env: { ...own, ...env },
      extendEnv: false,
      input: 'Write a note. '.repeat(300),
    });
  };
  const gate = () => execa('sh', ['-c', GATE], { cwd: clone });

  const startedAt = performance.now();
  await gate();
  for (let task = 0; task < tasks; task++) {
    await call('implement', task);
    await gate();
    await call('review', task);
    if (!fixed.includes(task)) continue;
    await call('fix', task);
    await gate();
    await call('review', task);
  }
  const elapsed = performance.now() - startedAt;
  server.close().closeAllConnections();
  return elapsed;
}
