import type { Trial } from '../core/format/records.js';
import { type Hub, type Overlay, PILOT_IDENTITY } from '../git/hub.js';
import type { ProjectCommand } from './commands.js';
import type { CheckResults } from './run-checks.js';
import { type GateDeps, runGateCommands } from './run-gate-commands.js';

interface TrialDeps extends GateDeps {
  /** The task's start, and its newest tree. */
  before: string;
  after: string;
  commands: readonly ProjectCommand[];
}

/** Does the new code pass the gate as it was defined before the task changed that? */
export function tryBaseDefinitions({ baseDefinitions }: CheckResults, deps: TrialDeps): Promise<Trial[]> {
  return trial('base_definitions', deps.after, baseDefinitions, deps);
}

/** Do the new tests fail without the new code, and do the old versions of edited tests pass with it? */
export async function tryTests({ tests }: CheckResults, deps: TrialDeps): Promise<Trial[]> {
  const { hub, before, after } = deps;
  const newTests = tests.hasNewCases && tests.changedCode.length > 0 ? tests.all : [];
  return [
    ...(await trial('tests_without_code', before, await filesOf(hub, after, newTests), deps)),
    ...(await trial('old_tests', after, await filesOf(hub, before, tests.edited), deps)),
  ];
}

async function trial(
  kind: Trial['kind'],
  commit: string,
  files: readonly Overlay[],
  deps: TrialDeps,
): Promise<Trial[]> {
  const { hub, commands } = deps;
  if (files.length === 0 || commands.length === 0) return [];
  const mixed = await hub.commit(await hub.overlay(commit, files), commit, `Trial: ${kind}`, PILOT_IDENTITY);
  const commandPlan = { commands, excused: [], retryOnce: false, exhaustive: false };
  return [
    { kind, commands: await runGateCommands(mixed, commandPlan, { ...deps, earlier: [...deps.earlier, deps.after] }) },
  ];
}

async function filesOf(hub: Hub, commit: string, paths: readonly string[]): Promise<Overlay[]> {
  const files: Overlay[] = [];
  for (const path of paths) files.push({ path, content: await hub.read(commit, path) });
  return files;
}
