import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defaultReviewResult, defaultWorkResult } from '../../src/agents/results.js';
import { project, type Scene } from './project.js';
import { writeFiles } from './scratch.js';

export const worked = (more: object = {}) => ({ structured_output: { ...defaultWorkResult(), ...more } });
export const approved = (more: object = {}) => ({ structured_output: { ...defaultReviewResult(1), ...more } });

export const toolCall = (is_error: boolean) => [
  { type: 'assistant', message: { content: [{ type: 'tool_use', id: 't', name: 'Bash', input: { command: 'ls' } }] } },
  { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 't', content: '', is_error }] } },
];

/** A project whose roles are all stand-in-cli.mjs, behind a runner and with no script. */
export function standInProject(acts: Record<string, object[]>, scene: Scene = {}) {
  const shop = project(scene);
  const [box, actsFile] = [join(shop.dir, 'box'), join(shop.dir, 'acts.json')];
  const setActs = (next: typeof acts) => {
    const all = { implement: [{}], review: [{}], ...next };
    const filled = Object.entries(all).map(([step, list]) => [
      step,
      list.map((act) => ({
        ...(step === 'review' ? { result: approved(), lines: toolCall(false) } : { result: worked() }),
        ...act,
      })),
    ]);
    writeFiles(shop.dir, { 'acts.json': JSON.stringify(Object.fromEntries(filled)) });
  };
  writeFiles(shop.dir, {
    box: `#!/bin/sh\ncd "${shop.dataDir}/shop/clones/$1" 2>/dev/null\nshift\nPATH="${shop.dir}/bin:$PATH" exec "$@"`,
    'bin/claude': `#!/bin/sh\nexec "${process.execPath}" "${import.meta.dirname}/stand-in-cli.mjs" "${actsFile}" "$@"`,
  });
  for (const program of [box, join(shop.dir, 'bin/claude')]) chmodSync(program, 0o755);
  setActs(acts);
  const role = (name: string) => ({ tool: 'claude', runner: [box, name] });
  const setConfig = (config = {}) =>
    shop.setConfig({ roles: { implementer: role('implementer'), reviewer: role('reviewer') }, gate: {}, ...config });
  setConfig(scene.config);
  shop.git('commit', '--quiet', '--all', '--message', 'Use the stand-in');
  return {
    ...shop,
    setActs,
    setConfig,
    actsFile,
    run: (...flags: string[]) => shop.pilot('run', 'plan.md', ...flags),
    /** The arguments of each call for this step. */
    calls: (step: string): string[][] =>
      (existsSync(`${actsFile}.calls`) ? readFileSync(`${actsFile}.calls`, 'utf8') : '')
        .split('\n')
        .filter((line) => line.startsWith(`["${step}"`))
        .map((line) => JSON.parse(line).slice(1)),
  };
}
