import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { AgentEvent } from '../../src/agents/adapter.js';
import { type AgentCall, runAgent } from '../../src/agents/run-agent.js';
import { scriptedModel } from '../../src/agents/scripted/model.js';
import type { ScriptTurn } from '../../src/agents/scripted/script.js';
import type { RoleConfig } from '../../src/config/config.js';
import { parseConfig } from '../../src/config/parse.js';
import type { Tool } from '../../src/config/tools.js';
import type { BrokerOptions } from '../../src/sandbox/broker/broker.js';
import { programsFor } from '../../src/sandbox/packages.js';
import type { Runtime, Sandbox } from '../../src/sandbox/sandbox.js';
import { offlineBroker } from '../sandbox/broker/servers.js';
import { hostRuntime, sandboxSpec, sh } from '../support/sandboxes.js';
import { scratchDir } from '../support/scratch.js';

const RESULT_SCHEMA = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  properties: { summary: { type: 'string' } },
  required: ['summary'],
};

export function roleOf(tool: Tool, settings: Partial<RoleConfig> = {}): RoleConfig {
  const { roles } = parseConfig('roles = { implementer.tool = "claude", reviewer.tool = "codex" }', 'config');
  return { ...roles.implementer, tool, ...settings };
}

export function modelPlaying(tool: Tool, turn: ScriptTurn = {}) {
  return scriptedModel(
    { turns: [{ step: 'implement', ...turn }] },
    { tool, task: '1-1', step: 'implement', playedBefore: 0, defaultResult: { summary: 'Done' } },
  );
}

/** The scripted model, and the bodies of the calls that it gets. */
export function overheard(tool: Tool, turn: ScriptTurn) {
  const [model, bodies] = [modelPlaying(tool, turn), [] as string[]];
  const route: typeof model = async (request, ...rest) => {
    const body = await text(request);
    bodies.push(body);
    return model(Object.assign(Readable.from(body), { url: request.url, headers: request.headers }), ...rest);
  };
  return { route, bodies };
}

/** A sandbox with an offline broker, in which `play` runs one attempt on the scripted model. */
export async function agentScene(tool: Tool, options: { runtime?: Runtime } & Partial<BrokerOptions> = {}) {
  const { broker, ...records } = offlineBroker(options);
  const runtime = options.runtime ?? (await hostRuntime({ tools: programsFor([roleOf(tool)]) }));
  const sandbox = await runtime.open(sandboxSpec({ onConnection: (connection) => broker.accept(connection) }));
  await sh(sandbox, 'git init -q');

  const outline = {
    sandbox,
    role: roleOf(tool),
    effort: 'high',
    systemPrompt: '',
    allowsExtraUsage: false,
    resultSchema: RESULT_SCHEMA,
    topic: '1-1',
    conversation: null,
    env: { PILOT_TASK: '1-1', PILOT_STEP: 'implement' },
    limits: { step: 120_000, idle: 120_000 },
    budgetUsd: null,
  };

  async function play(turn: ScriptTurn = {}, overrides: Partial<AgentCall> = {}) {
    const events: AgentEvent[] = [];
    const logFile = join(scratchDir(), 'logs', 'attempt.jsonl');
    const outcome = await runAgent({
      ...outline,
      broker,
      credential: { kind: 'scripted', route: modelPlaying(tool, turn) },
      prompt: 'Store tags',
      logFile,
      signal: new AbortController().signal,
      ...overrides,
      onEvent(event) {
        events.push(event);
        overrides.onEvent?.(event);
      },
    });
    const failure = outcome.ending.type === 'failed' ? outcome.ending.failure : null;
    const conversation = events.find((event) => event.type === 'conversation')?.id ?? null;
    return { ...outcome, failure, conversation, events, logFile };
  }

  return {
    ...records,
    sandbox,
    broker,
    outline,
    play,
    read: async (path: string) => (await sh(sandbox, `cat ${path}`)).stdout,
  };
}

/** The adapters see only a sandbox's kind, so a host sandbox with a home of the owner's can play the runner. */
export async function runnerScene(tool: Tool) {
  const scene = await agentScene(tool);
  const sandbox: Sandbox = { ...scene.sandbox, kind: 'runner', run: (command) => scene.sandbox.run(command) };
  const role = roleOf(tool, { runner: ['env'], sandbox: tool === 'codex' ? 'danger-full-access' : null });
  return { ...scene, home: scratchDir(), behindRunner: { sandbox, role } };
}
