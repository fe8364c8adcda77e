import type { ProtectedArea } from '../../config/config.js';
import { compilePattern, globMatcher } from '../../config/patterns.js';
import { placeOf } from '../../core/state/finding-status.js';
import type { ChangedFile } from '../../git/diff.js';
import { type AreaHit, inFunctionsCalling, newImportEdges } from '../languages/go-areas.js';
import type { CheckContext, Observation } from './check.js';

interface Hit extends AreaHit {
  /** For a whole file, its new content's id. */
  version?: string;
}

const OWN_AREA = { name: 'pilot', label: "pilot's own config", onUndeclared: 'stop' } as const;

/** A change to an area that the task does not declare. */
export async function protectedArea(context: CheckContext): Promise<Observation[]> {
  const own = pathHits(context.change.files, (path) => context.configPaths.includes(path));
  const observations = observation(OWN_AREA, own, context);
  for (const area of context.config.protected)
    observations.push(...observation(area, await hitsIn(area, context), context));
  return observations;
}

function observation(
  area: Pick<ProtectedArea, 'name' | 'label' | 'onUndeclared'>,
  hits: readonly Hit[],
  { task }: CheckContext,
): Observation[] {
  const [first] = hits;
  if (first === undefined) return [];
  const isDeclared = task?.protectedAreas.some(({ name }) => name === area.name) ?? false;
  return [
    {
      area: area.name,
      path: first.path,
      line: first.line,
      message: `${area.label === area.name ? `The area ${area.name}` : `${area.label} (${area.name})`} is changed, ${isDeclared ? 'as the task declares' : 'and the task does not declare it'}.`,
      evidence: hits.map((hit) => `${placeOf(hit)}: ${hit.text}`),
      content: [area.name, hits.map(({ path, text, version }) => [path, text, version])],
      fixedWeight: isDeclared || area.onUndeclared === 'report' ? 'report' : undefined,
    },
  ];
}

async function hitsIn(area: ProtectedArea, { change, kinds }: CheckContext): Promise<Hit[]> {
  const hits = [...pathHits(change.files, globMatcher(area.paths)), ...patternHits(change.files, area.patterns)];
  for (const file of change.files.filter(({ path }) => path.endsWith('.go') && !kinds.isTest(path))) {
    hits.push(...(await inFunctionsCalling(file, area.goFuncsCalling)));
  }
  return area.goImportPrefix === null ? hits : [...hits, ...(await newImportEdges(change, area.goImportPrefix))];
}

function pathHits(files: readonly ChangedFile[], matches: (path: string) => boolean): Hit[] {
  return files
    .filter(({ path, oldPath }) => matches(path) || matches(oldPath))
    .map(({ path, oldPath, before, after, added, removed }) => {
      const what =
        after === null ? 'deleted' : before === null ? 'added' : path === oldPath ? 'changed' : `moved from ${oldPath}`;
      return {
        path,
        line: null,
        text: `${what}, +${added.length} -${removed.length}`,
        version: `${after?.mode} ${after?.id}`,
      };
    });
}

function patternHits(files: readonly ChangedFile[], patterns: readonly string[]): Hit[] {
  const compiled = patterns.map(compilePattern);
  return files.flatMap(({ path, added, removed }) =>
    Object.entries({ '+': added, '-': removed }).flatMap(([sign, lines]) =>
      lines
        .filter(({ text }) => compiled.some((pattern) => pattern.test(text)))
        .map(({ number, text }) => ({ path, line: number, text: `${sign}${text}` })),
    ),
  );
}
