import PQueue from 'p-queue';
import { isStarted, newestCommit } from '../core/state/queries.js';
import { readChange } from '../git/diff.js';
import type { Hub } from '../git/hub.js';
import { objectSizes } from '../git/objects.js';
import { writeOwnFile } from '../git/own-files.js';
import type { Repository } from '../git/repository.js';
import { readReplies, readVerification } from '../store/page-answers.js';
import { type RunFolders, reportPath } from '../store/places.js';
import { readScreenshot } from '../store/screenshots.js';
import { activitiesOf } from './activity.js';
import type { ChecklistItem } from './checklist.js';
import { diffOf, type FileDiff } from './diff.js';
import type { Page } from './model.js';
import { isLive, reportOf } from './model.js';
import { renderPage } from './page.js';
import { readQuestions } from './questions.js';
import type { RunView } from './view.js';

/** Rows of diff for a task, and for the whole page, beyond which a phone would struggle. */
const ROWS_PER_TASK = 2000;
const ROWS_PER_PAGE = 30_000;
const SCREENSHOT_BYTES_PER_PAGE = 24 * 2 ** 20;

/** Gathers what a page shows: the journal's facts, the hub's diffs and the person's answers. */
export class Reporter {
  readonly repository: Repository;
  readonly #hub: Hub;
  readonly #diffs = new Map<string, Promise<FileDiff[]>>();
  readonly #readers = new PQueue({ concurrency: 4 });

  constructor(repository: Repository, hub: Hub) {
    this.repository = repository;
    this.#hub = hub;
  }

  async page(view: RunView, isServed: boolean): Promise<Page> {
    const { state, config, phase } = view;
    const { root } = this.repository;
    const report = reportOf(view, await this.#diffsOf(view), Date.now());
    return {
      report,
      isServed,
      answers: await readVerification(root, config, state, report.version),
      screenshots: await screenshotsOf(report.items, view.run),
      replies: await readReplies(view.run),
      questions: await readQuestions(this.repository, state),
      activities: isLive(phase) ? await activitiesOf(root, view) : [],
    };
  }

  /** Writes the current version's page, and its facts as JSON. */
  async write(view: RunView): Promise<{ version: number; path: string }> {
    const page = await this.page(view, false);
    const { version } = page.report;
    const path = reportPath(view.config.documentsDir, view.state.name, version);
    const json = JSON.stringify(
      page.report,
      (key, value) => (key === 'hunks' || key === 'isCut' ? undefined : value),
      2,
    );
    await writeOwnFile(this.repository, path, renderPage(page));
    await writeOwnFile(this.repository, path.replace(/html$/, 'json'), `${json}\n`);
    return { version, path };
  }

  async #diffsOf(view: RunView): Promise<Map<string, FileDiff[]>> {
    const { state } = view;
    const budget = Math.min(ROWS_PER_TASK, Math.ceil(ROWS_PER_PAGE / state.tasks.length));
    const tasks = state.tasks
      .filter(isStarted)
      .map(({ plan, work }) => ({ id: plan.id, from: work.start.commit, to: newestCommit(work) }));
    const unread = tasks.flatMap(({ from, to }) => (this.#diffs.has(from + to) ? [] : { id: to }));
    // The journal alone still makes a report, when the hub has been deleted.
    const inHub = await objectSizes(this.#hub.git, unread);
    const read = async (from: string, to: string): Promise<FileDiff[]> =>
      inHub.has(to)
        ? diffOf(await readChange(this.#hub.git, from, to, { ignore: [state.base.planPath] }), view, budget)
        : [];
    const entries = tasks.map(async ({ id, from, to }) => {
      const diff = this.#diffs.get(from + to) ?? this.#readers.add(() => read(from, to));
      this.#diffs.set(from + to, diff);
      return [id, await diff] as const;
    });
    return new Map(await Promise.all(entries));
  }
}

async function screenshotsOf(items: readonly ChecklistItem[], run: RunFolders): Promise<Map<string, string>> {
  const shown = new Map<string, string>();
  let room = SCREENSHOT_BYTES_PER_PAGE;
  for (const file of items.flatMap(({ images = [] }) => images.flatMap((each) => ('file' in each ? each.file : [])))) {
    const url = room > 0 ? await readScreenshot(file, run) : null;
    room -= url?.length ?? 0;
    if (url !== null) shown.set(file, url);
  }
  return shown;
}
