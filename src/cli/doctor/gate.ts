import { plainCommand } from '../../config/gate-commands.js';
import type { CommandRun } from '../../core/format/records.js';
import { describeEnding, hasFailed } from '../../core/state/command-results.js';
import type { RunBase } from '../../gate/clone.js';
import { readHidden } from '../../gate/hidden.js';
import { type GateDeps, runGateCommands } from '../../gate/run-gate-commands.js';
import { possibleCommands } from '../../gate/select-commands.js';
import { readSetupSecrets } from '../../gate/setup-secrets.js';
import type { Hub } from '../../git/hub.js';
import { commandRunner } from '../../run/deps.js';
import { entryFor } from '../../sandbox/broker/host-rules.js';
import type { Sandbox } from '../../sandbox/sandbox.js';
import { counted, formatDuration, indent } from '../../support/text.js';
import { fromHere } from '../paths.js';
import type { DoctorContext } from './examination.js';
import { targetOf } from './examination.js';
import { withVacatedPort } from './vacated-port.js';

const LINES_SHOWN = 8;

/** Runs the setup and every platform's commands on the base, as the first gate of a night does. */
export async function examineGate(context: DoctorContext, { hub, base }: { hub: Hub; base: RunBase }): Promise<void> {
  const { config, checks, evidence } = context;
  const { refused } = evidence;
  const { setup, services } = config.sandbox;
  const platforms = Object.keys(config.gate.commands).map((platform) => ({ platform, verify: [] }));
  const commands = possibleCommands(config.gate, platforms).filter(({ final }) => !final);
  const commandPlan = {
    // Setup runs only for the sake of some command.
    commands: commands.length > 0 ? commands : [plainCommand('true')],
    retries: 1,
  };
  if (config.gate.hidden.length > 0) await examineHidden(context);
  const secrets = await checks.attempt('setup', async () => readSetupSecrets(config.sandbox, context.machine.env));
  const runs =
    secrets &&
    (await checks.attempt('sandbox', () => runGateCommands(base.commit, commandPlan, gateDepsOf(context, hub, base))));
  if (runs === undefined) return checks.note('gate', 'skipped', 'It needs what failed above.');
  evidence.runs = runs;
  evidence.failed = runs.filter(hasFailed);
  if (services.length > 0 && config.gate.runner === null) {
    checks.note('services', 'ok', `Ready: ${services.map(({ name }) => name).join(', ')}.`);
  }
  const failedSetup = runs.find(({ isSetup }) => isSetup);
  if (failedSetup !== undefined) {
    noteRun('setup', failedSetup, context);
    return checks.note('gate', 'skipped', 'It needs the setup.');
  }
  if (config.gate.runner === null) checks.note('setup', 'ok', setup.join('\n') || 'There is none.');
  if (commands.length > 0) for (const run of runs) noteRun('gate', run, context);
  else checks.note('gate', 'warning', 'It has no commands, so no test checks the work.', 'Put yours in gate.commands.');
  if (refused.size > 0 && !runs.some(hasFailed)) {
    checks.note(
      'hosts',
      'warning',
      'Everything passed, although some hosts were refused.',
      `${refusalOf(refused)} They can stay shut.`,
    );
  }
}

async function examineHidden({ config, checks, machine }: DoctorContext): Promise<void> {
  const files = await checks.attempt('hidden', () =>
    readHidden(config.gate.hidden, machine.repository.root, machine.env.HOME),
  );
  if (files !== undefined)
    checks.note('hidden', 'ok', `${counted(files.length, 'file')} will be laid over the gate's tree.`);
}

function gateDepsOf(
  { config, machine, sandboxes, logDir, vacatedPort }: DoctorContext,
  hub: Hub,
  base: RunBase,
): GateDeps {
  const connected = new AbortController();
  const signal = AbortSignal.any([machine.signal, connected.signal]);
  const watched =
    <T>(use: (sandbox: Sandbox) => Promise<T>) =>
    (sandbox: Sandbox): Promise<T> =>
      vacatedPort === undefined ? use(sandbox) : withVacatedPort(sandbox, vacatedPort, connected, () => use(sandbox));
  return {
    hub,
    base,
    earlier: [],
    env: machine.env,
    config: config.sandbox,
    runner: commandRunner(logDir, { ...machine, signal, config }),
    withSandbox: (snapshot, use) =>
      sandboxes.gates.withFresh({ ...snapshot, prepare: watched(snapshot.prepare) }, watched(use)),
  };
}

function noteRun(name: string, run: CommandRun, { checks, machine, evidence: { refused } }: DoctorContext): void {
  const summary = `\`${run.command}\` ${describeEnding(run)}`;
  if (!hasFailed(run)) {
    checks.note(name, run.flaky ? 'warning' : 'ok', `${summary} (${formatDuration(run.durationMs)}).`);
    return;
  }
  const ending = indent(excerptOf(run.output), '  ');
  const detail = `${summary}. Its log is ${fromHere(machine.repository.root, run.log)}\n${ending}`;
  // A missing program is the cause whatever else was refused.
  const blamesHosts = refused.size > 0 && run.exitCode !== 127;
  const cure = blamesHosts ? `${refusalOf(refused)} Add to sandbox.allow_hosts what the project needs.` : cureFor(run);
  checks.note(name, 'failed', detail, cure);
}

/** Cargo, Maven and tox end with a summary, far below what failed. */
function excerptOf(output: string): string {
  const lines = output.trimEnd().split('\n');
  const causes = lines
    .slice(0, -LINES_SHOWN)
    .filter((line) => /\b(FAIL(ED|URE)?|ERROR|error|panicked)\b|Error:/.test(line));
  return [...(causes.length === 0 ? [] : [...causes.slice(0, LINES_SHOWN), '…']), ...lines.slice(-LINES_SHOWN)].join(
    '\n',
  );
}

function refusalOf(refused: ReadonlySet<string>): string {
  const entries = [...refused].flatMap(targetOf).map((target) => JSON.stringify(entryFor(target)));
  return `pilot refused ${entries.join(', ')}.`;
}

function cureFor({ exitCode, timedOut, output, isSetup }: CommandRun): string {
  if (timedOut) return 'See that it does not wait for input or watch files, or raise limits.gate.';
  if (exitCode === 127) return 'A program is missing. Add it to sandbox.packages, or choose another sandbox.image.';
  if (/self.signed certificate|unknown authority|local issuer|verify failed/i.test(output)) {
    return "If your network has a certificate authority of its own, name that one's file in sandbox.ca_file.";
  }
  return isSetup
    ? 'Mend sandbox.setup. It runs as user 1000, on committed files only; system libraries go in sandbox.packages.'
    : 'Make it pass on committed files and commit that, or mend gate.commands, sandbox.env or sandbox.services.';
}
