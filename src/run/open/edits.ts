import { createTwoFilesPatch } from 'diff';
import type { Inputs, Stop } from '../../core/format/records.js';
import { inputsChanged } from '../../core/policy/stops.js';
import type { RunState } from '../../core/state/state.js';
import { withoutTicks } from '../../plan/tick.js';
import { digest } from '../../support/digest.js';
import { effectsOf, untickedIn } from './plan-edits.js';

/** How the person's files differ from the snapshot. Boxes and line ends do not count. */
export function changesIn(state: RunState, live: Omit<Inputs, 'ticks'>): Stop[] {
  const { inputs, planPath } = state;
  const plans =
    live.planText === inputs.planText
      ? []
      : [inputs, live].map(({ planText, dialect }) => withoutTicks(planText, dialect));
  const documents = [...new Set([...inputs.documents, ...live.documents].map(({ path }) => path))].flatMap((path) =>
    changed(
      'plan_changed',
      path,
      [inputs, live].map((each) => each.documents.find((document) => document.path === path)?.text.trimEnd() ?? ''),
    ),
  );
  const edits = changed('plan_changed', planPath, plans);
  const effects = edits.length > 0 || untickedIn(state, live).length > 0 ? effectsOf(state, live) : [];
  const listed = [`${planPath}, task by task:`, ...effects.map((each) => `- ${each}`)].join('\n');
  return [
    ...edits,
    ...(effects.length === 0 ? [] : [inputsChanged('plan_changed', planPath, listed)]),
    ...documents,
    ...changed('config_changed', live.configPath, [inputs, live].map(settingsText)),
  ];
}

function changed(reason: 'plan_changed' | 'config_changed', file: string, [before = '', after = '']: string[]): Stop[] {
  if (before === after) return [];
  const patch = createTwoFilesPatch(file, file, `${before}\n`, `${after}\n`, '', '', {
    context: 2,
    maxEditLength: 2000,
  });
  const hunks =
    patch?.slice(patch.indexOf('\n@@') + 1).trimEnd() ?? `Most of it is different. Its digest is now ${digest(after)}.`;
  return [inputsChanged(reason, file, `${file}:\n${hunks}`)];
}

function settingsText({ configText, prompts }: Omit<Inputs, 'ticks'>): string {
  return [configText, ...Object.values(prompts)].map((text) => text.replaceAll('\r\n', '\n').trim()).join('\n');
}
