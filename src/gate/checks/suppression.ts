import { compilePattern } from '../../config/patterns.js';
import { groupBy } from '../../support/group.js';
import { hasGeneratedHeader } from '../file-kinds.js';
import { type Marker, markersOf } from '../languages/markers.js';
import { lineAt, type Source } from '../languages/source.js';
import type { CheckContext, Observation } from './check.js';

/** A marker that turns a test or a check off. */
export function suppression(context: CheckContext): Observation[] {
  return [...statedPatterns(context), ...newMarkers(context)];
}

function statedPatterns({ change, config }: CheckContext): Observation[] {
  return config.gate.suppressPatterns.flatMap((pattern) => {
    const compiled = compilePattern(pattern);
    return change.files.flatMap(({ path, added }): Observation[] => {
      const lines = added.filter(({ text }) => compiled.test(text));
      const evidence = lines.map(({ text }) => text.trim());
      const message = `An added line matches ${pattern}, of gate.suppress_patterns.`;
      return lines.length === 0
        ? []
        : [{ path, line: lines[0]?.number, message, evidence, content: [pattern, evidence], fixedWeight: 'stop' }];
    });
  });
}

function newMarkers({ sources }: CheckContext): Observation[] {
  const all = sources.map(({ before, after }) => {
    const wasTest = (before?.cases.length ?? 0) > 0;
    return {
      before,
      after,
      old: before ? markersOf(before, wasTest) : [],
      now: after ? markersOf(after, wasTest) : [],
    };
  });
  // A marker that stayed is matched first, so that the one reported is the one that is new.
  const sameLine = (marker: Marker): string => `${marker.key}\n${marker.line}`;
  for (const file of all) takeMatches([file], sameLine);
  takeMatches(all, sameLine);
  for (const file of all) takeMatches([file], ({ key }) => key);
  return all.flatMap(({ before, after, now }) => {
    if (after === null) return [];
    const isNewOutput = before === null && !after.holdsCases && hasGeneratedHeader(after.text);
    return [...groupBy(now, ({ token, reason }) => `${token}\n${reason}`).values()].map((markers) => ({
      ...observation(after, markers),
      fixedWeight: isNewOutput ? ('report' as const) : undefined,
    }));
  });
}

/** Removes from both sides the markers that are on both. */
function takeMatches(files: readonly { old: Marker[]; now: Marker[] }[], keyOf: (marker: Marker) => string): void {
  const unmatched = groupBy(
    files.flatMap(({ old }) => old),
    keyOf,
  );
  for (const file of files) file.now = file.now.filter((marker) => unmatched.get(keyOf(marker))?.pop() === undefined);
  const left = new Set([...unmatched.values()].flat());
  for (const file of files) file.old = file.old.filter((marker) => left.has(marker));
}

function observation(source: Source, markers: readonly [Marker, ...Marker[]]): Observation {
  const [{ token, offset, reason }] = markers;
  return {
    path: source.path,
    line: lineAt(source, offset),
    message: `\`${token}\` is added${markers.length > 1 ? ` ${markers.length} times` : ''}, which turns a test or a check off.`,
    evidence: markers.map(({ line }) => line),
    justification: reason,
    content: [reason, markers.map(({ key, line }) => [key, line])],
  };
}
