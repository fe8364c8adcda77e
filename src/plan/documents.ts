import { readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { DialectName } from '../core/format/tasks.js';
import { orElse } from '../support/debug.js';
import { readText } from '../support/files.js';
import { withPlainLineEnds } from '../support/text.js';

/** A file that belongs with a plan, such as its design. */
export interface PlanDocument {
  path: string;
  text: string;
}

const BESIDE: Partial<Record<DialectName, string[]>> = {
  openspec: ['proposal.md', 'design.md', '.openspec.yaml'],
  speckit: ['spec.md', 'plan.md', 'data-model.md', 'research.md', 'quickstart.md'],
  kiro: ['requirements.md', 'bugfix.md', 'design.md'],
  ospec: ['../../proposal.md', '../../design.md', '../../implementation-plan.md'],
};

/** Read from the person's folder, so it does not matter whether they are committed. */
export async function readDocuments(
  root: string,
  planPath: string,
  dialect: DialectName,
  planText: string,
): Promise<PlanDocument[]> {
  const dir = posix.dirname(planPath);
  const specs =
    dialect === 'openspec' ? await readdir(join(root, dir, 'specs'), { recursive: true }).catch(orElse([])) : [];
  const deltas = specs.filter((path) => path.endsWith('.md')).map((path) => `specs/${path}`);
  const beside = [...(BESIDE[dialect] ?? []), ...deltas.sort()].map((name) => posix.join(dir, name));
  const linked =
    dialect === 'superpowers' ? planText.slice(0, 4000).match(/\bdocs\/[\w./-]*specs?\/[\w.-]+\.md/g) : null;
  const paths = [...beside, ...(linked ?? []).filter((path) => !path.includes('..'))];
  const read = [...new Set(paths)]
    .filter((path) => path !== planPath)
    .map(async (path) => {
      const text = await readText(join(root, path));
      return text === null ? [] : [{ path, text: withPlainLineEnds(text) }];
    });
  return (await Promise.all(read)).flat();
}
