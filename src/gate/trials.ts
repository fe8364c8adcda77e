import { type Hub, type Overlay, PILOT_IDENTITY } from '../hub/hub.js';
import type { Trial } from '../state/records.js';
import { type BenchScene, onBench } from './bench.js';
import type { ProjectCommand } from './commands.js';
import type { CheckResults } from './run-checks.js';

export interface TrialScene extends BenchScene {
  /** The task's start, and its newest tree. */
  before: string;
  after: string;
  commands: readonly ProjectCommand[];
}

/** Does the new code pass the gate as it was defined before the task changed that? */
export function tryBaseDefinitions({ baseDefinitions }: CheckResults, scene: TrialScene): Promise<Trial[]> {
  return trial('base_definitions', scene.after, baseDefinitions, scene);
}

/** Do the new tests fail without the new code, and do the old versions of edited tests pass with it? */
export async function tryTests({ tests }: CheckResults, scene: TrialScene): Promise<Trial[]> {
  const { hub, before, after } = scene;
  const newTests = tests.hasNewCases && tests.changedCode.length > 0 ? tests.all : [];
  return [
    ...(await trial('tests_without_code', before, await filesOf(hub, after, newTests), scene)),
    ...(await trial('old_tests', after, await filesOf(hub, before, tests.edited), scene)),
  ];
}

async function trial(
  kind: Trial['kind'],
  commit: string,
  files: readonly Overlay[],
  scene: TrialScene,
): Promise<Trial[]> {
  const { hub, commands } = scene;
  if (files.length === 0 || commands.length === 0) return [];
  const mixed = await hub.commit(await hub.overlay(commit, files), commit, `Trial: ${kind}`, PILOT_IDENTITY);
  const programme = { commands, excused: [], patient: false, exhaustive: false };
  return [{ kind, commands: await onBench(mixed, programme, { ...scene, earlier: [...scene.earlier, scene.after] }) }];
}

async function filesOf(hub: Hub, commit: string, paths: readonly string[]): Promise<Overlay[]> {
  const files: Overlay[] = [];
  for (const path of paths) files.push({ path, content: await hub.read(commit, path) });
  return files;
}
