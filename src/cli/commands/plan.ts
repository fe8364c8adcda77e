import { counted, shellWord } from '../../support/text.js';
import { type DraftOptions, draftFile } from '../drafting.js';
import { thisRepository } from '../locate.js';

export async function plan(goal: string | undefined, options: DraftOptions): Promise<number> {
  const { file, result } = await draftFile(await thisRepository(), { ...options, goal });
  const counts = `${counted(result.tasks.length, 'task')} and ${counted(result.open_questions.length, 'open question')}`;
  process.stdout.write(
    `\n${file} has ${counts}. Nothing has run.\nRead and edit it, then:\n  pilot run ${shellWord(file)}\n`,
  );
  return 0;
}
