import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { credentialFor } from '../../agents/access.js';
import { defaultWorkResult, resultJsonSchema, workResultSchema } from '../../agents/results.js';
import { runAgent } from '../../agents/run-agent.js';
import { scriptedModel } from '../../agents/scripted/model.js';
import { isSignedIn, notSignedIn } from '../../agents/sign-in.js';
import type { RoleConfig } from '../../config/config.js';
import { TOOLS } from '../../config/tools.js';
import type { Runtime } from '../../sandbox/sandbox.js';
import { PilotError } from '../../support/errors.js';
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

async function examineSignIn(role: RoleConfig, { config, machine, runtime }: DoctorContext): Promise<string> {
  const { kind } = credentialFor(role, machine.env);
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
  const { code } = await sandbox.run({ argv: [role.tool, '--version'], signal: AbortSignal.timeout(TIME_LIMIT) });
  if (code === 0) return `The runner starts in the role's clone, and has ${role.tool}.`;
  throw new PilotError(
    `\`${role.tool} --version\` exited with code ${code}.`,
    `Install ${role.tool} behind the runner.`,
  );
}

/** The real CLI, in the role's kind of sandbox, is told by the scripted model to write a file. */
async function examineAgent(role: RoleConfig, { sandboxes, machine, logDir }: DoctorContext): Promise<string> {
  const opened = await sandboxes.forRole(role);
  const proof = randomUUID();
  const route = scriptedModel(
    { turns: [{ step: 'implement', shell: `touch ${proof}` }] },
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
  if (code === 0 && ending.type === 'result') return `${role.tool} ran a command in its sandbox.`;
  throw new PilotError(
    `${role.tool} could not run a command in its sandbox. ${ending.type === 'failed' ? ending.failure.message : ''}`,
    `See ${log}. The agent CLIs need some 500 MB of sandbox.memory.`,
  );
}
