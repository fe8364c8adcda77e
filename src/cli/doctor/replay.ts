import { placeOf } from '../../core/state/finding-status.js';
import { checkHistory } from '../../gate/check-history.js';
import { counted, oneLine } from '../../support/text.js';
import { configFile, configIfAny, thisRepository } from '../locate.js';
import { table } from '../views/table.js';

export interface ReplayOptions {
  replay: number;
  json?: boolean;
  config?: string;
}

/** Shows what the diff checks would have said about the repository's own recent commits. */
export async function doctorReplay(options: ReplayOptions): Promise<number> {
  const repository = await thisRepository();
  const { root } = repository;
  const config = await configIfAny(root, options.config);
  const result = await checkHistory(repository.offline, options.replay, config);
  const settings = config === null ? 'the defaults' : configFile(root, options.config);
  process.stdout.write(`${options.json ? JSON.stringify(result, null, 2) : describe(result, settings)}\n`);
  return 0;
}

function describe(
  { commits, stopped, to_justify, findings }: Awaited<ReturnType<typeof checkHistory>>,
  settings: string,
): string {
  const shown = findings.filter(({ weight, justification }) => weight !== 'report' && justification === null);
  const sections = [...new Set(shown.map(({ commit }) => commit))].map((commit) => {
    const own = shown.filter((finding) => finding.commit === commit);
    const rows = own.map((finding) => [
      finding.weight === 'review' ? 'justify' : 'stop',
      finding.check,
      oneLine(`${placeOf(finding)} ${finding.message}`, 200),
    ]);
    return `${commit.slice(0, 8)} ${oneLine(own[0]?.subject ?? '', 100)}\n${table(rows)}`;
  });
  const total = `Of ${counted(commits, 'commit')}, with ${settings}: ${stopped} would have stopped, and ${to_justify} would have needed a justification.`;
  const advice = sections.length === 0 ? [] : ["To change a check's weight, set it under [gate.policy]."];
  return [...sections, [total, ...advice].join('\n')].join('\n\n');
}
