import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { serversOf } from '../../agents/abilities/mcp.js';
import { brokenServers } from '../../agents/abilities/probe.js';
import { readyCredential } from '../../agents/credentials.js';
import { defaultWorkResult, resultJsonSchema, workResultSchema } from '../../agents/results.js';
import { runAgent } from '../../agents/run-agent.js';
import { scriptedModel } from '../../agents/scripted/model.js';
import { isSignedIn, notSignedIn } from '../../agents/sign-in.js';
import type { RoleConfig } from '../../config/config.js';
import { BROWSER_SERVER } from '../../config/tables/mcp.js';
import { TOOLS } from '../../config/tools.js';
import { dispatcherFor } from '../../sandbox/broker/outbound.js';
import { uplinkOf } from '../../sandbox/broker/uplink.js';
import type { Runtime } from '../../sandbox/sandbox.js';
import { messageOf, PilotError } from '../../support/errors.js';
import { SignInBusy, withSignInSandbox } from '../sign-in-sandbox.js';
import type { DoctorContext } from './examination.js';

const TIME_LIMIT = 180_000;

/** What kept the gate's sandbox from opening, such as a service, would stop a role's too. */
export async function examineRole(role: RoleConfig, context: DoctorContext): Promise<void> {
  const { checks, machine, runtime, evidence } = context;
  const canOpen = role.runner !== null || runtime !== null;
  machine.observer.doing(`trying ${role.name}`);
  if (canOpen || role.auth !== 'login') await checks.check(`sign-in ${role.name}`, () => examineSignIn(role, context));
  const isHopeless = evidence.hasFailedToOpen || (evidence.lacksBash && TOOLS[role.tool].needsBash);
  if (!canOpen || (isHopeless && role.runner === null)) {
    checks.note(`agent ${role.name}`, 'skipped', 'It needs what failed above.');
  } else if (role.runner !== null) {
    // A call without the script would spend quota, and a runner may have no route to the script.
    await checks.check(`agent ${role.name}`, () => examineRunner(role, context));
  } else {
    await checks.check(`agent ${role.name}`, () =>
      examineAgent(role, context).finally(() => context.sandboxes.close()),
    );
  }
}

async function examineSignIn(role: RoleConfig, context: DoctorContext): Promise<string> {
  const { config, machine, runtime } = context;
  await checkListens(role, context);
  const { kind } = await readyCredential(role, machine.env);
  if (kind === 'none') return 'Its server answers, and gets no key.';
  if (kind === 'command') return 'Its credential_command gives a credential.';
  if (kind === 'api-key' || kind === 'token') return `Its ${kind === 'token' ? 'token' : 'key'} is set.`;
  const getRuntime = async (): Promise<Runtime> => runtime ?? machine.createRuntime(config);
  try {
    const request = { role, config, root: machine.repository.root, runtime: getRuntime };
    if (await withSignInSandbox(request, ({ sandbox }) => isSignedIn(sandbox, role)))
      return `${role.tool} holds a sign-in.`;
  } catch (error) {
    if (error instanceof SignInBusy) return 'A run is working with it.';
    throw error;
  }
  if (role.runner === null) throw notSignedIn([role]);
  throw new PilotError(
    `${role.tool} reports no sign-in behind the runner.`,
    `Sign it in through \`${role.runner.join(' ')}\`.`,
  );
}

async function examineRunner(role: RoleConfig, { sandboxes }: DoctorContext): Promise<string> {
  const { sandbox } = await sandboxes.forRole(role);
  const [program = role.tool] = role.command ?? [];
  const { code } = await sandbox.run({ argv: [program, '--version'], signal: AbortSignal.timeout(TIME_LIMIT) });
  if (code === 0) return `The runner starts in the role's clone, and has ${program}.`;
  throw new PilotError(`\`${program} --version\` exited with code ${code}.`, `Install ${program} behind the runner.`);
}

/** The real CLI, in the role's kind of sandbox, is told by the scripted model to write a file and to open its browser. */
async function examineAgent(role: RoleConfig, { config, sandboxes, machine, logDir }: DoctorContext): Promise<string> {
  const opened = await sandboxes.forRole(role);
  const proof = randomUUID();
  const servers = serversOf([role], config, machine.env);
  const broken = await brokenServers(role, servers, opened);
  if (broken.length > 0)
    throw new PilotError(
      broken.map(({ name, problem }) => `The MCP server ${name} ${problem}`).join('\n'),
      `Correct [mcp], or take it out of roles.${role.name}. A command must be installed in the sandbox.`,
    );
  const use = role.browser
    ? [{ mcp: BROWSER_SERVER, tool: 'browser_navigate', input: { url: 'about:blank' }, expect: 'Page URL' }]
    : [];
  const route = scriptedModel(
    { turns: [{ step: 'implement', shell: `touch ${proof}`, use }] },
    { tool: role.tool, task: 'doctor', step: 'implement', playedBefore: 0, defaultResult: defaultWorkResult() },
  );
  const log = `${logDir}/${role.name}.jsonl`;
  const { ending } = await runAgent({
    ...opened,
    role,
    credential: { kind: 'scripted', route },
    systemPrompt: '',
    allowsExtraUsage: false,
    effort: role.effort,
    prompt: 'Run a command.',
    resultSchema: resultJsonSchema(workResultSchema),
    resources: { skills: {}, subagents: [], servers },
    topic: null,
    conversation: null,
    env: {},
    logFile: join(machine.repository.root, log),
    limits: { step: TIME_LIMIT, idle: TIME_LIMIT },
    budgetUsd: null,
    signal: machine.signal,
    onEvent: () => {},
  });
  const { code } = await opened.sandbox.run({ argv: ['sh', '-c', `test -e ${proof}`] });
  const has = [...role.mcp, ...use.map(({ mcp }) => mcp)].join(' and ');
  if (code === 0 && ending.type === 'result')
    return `${role.tool} ran a command in its sandbox${has && `, and has ${has}`}.`;
  if (code === 0 && role.browser)
    throw new PilotError(`${role.tool} could not open a page in its browser.`, `See ${log}.`);
  const hint = TOOLS[role.tool].isPinned
    ? 'The agent CLIs need some 500 MB of sandbox.memory.'
    : 'The agent must be installed there, call the model at OPENAI_BASE_URL, and give it a shell tool.';
  throw new PilotError(
    `${role.tool} could not run a command in its sandbox. ${ending.type === 'failed' ? ending.failure.message : ''}`,
    `See ${log}. ${hint}`,
  );
}

/** Any answer will do, and no key is sent. */
async function checkListens({ baseUrl, name }: RoleConfig, { config, machine }: DoctorContext): Promise<void> {
  if (baseUrl === null) return;
  const url = new URL(baseUrl);
  const dispatcher = await dispatcherFor(url, uplinkOf(machine.env, config.sandbox.caFile, machine.repository.root));
  try {
    await dispatcher.request({
      origin: url.origin,
      path: url.pathname,
      method: 'HEAD',
      signal: AbortSignal.timeout(20_000),
    });
  } catch (cause) {
    throw new PilotError(
      `${baseUrl} does not answer: ${messageOf(cause)}`,
      `Start that server, or correct roles.${name}.base_url.`,
      { cause },
    );
  } finally {
    await dispatcher.destroy();
  }
}
