import { waitingTasks } from '../core/policy/phase.js';
import { afterReplies, describeReply, statusesOf } from '../core/policy/replies/queued.js';
import { currentWaits, isStarted } from '../core/state/queries.js';
import { isVerified, standingReport } from '../core/state/versions.js';
import type { Hub } from '../git/hub.js';
import { writeOwnFile } from '../git/own-files.js';
import type { Repository } from '../git/repository.js';
import { keyOf } from '../store/all-plans.js';
import { messagesInFields, readReplies, readVerification } from '../store/page-answers.js';
import { type RunFolders, reportPath } from '../store/places.js';
import { readScreenshot } from '../store/screenshots.js';
import { digest } from '../support/digest.js';
import { activitiesOf } from './activity.js';
import type { ChecklistItem } from './checklist.js';
import { isLive, type Page, reportOf } from './model.js';
import { renderPage } from './page.js';
import { openReviews } from './questions.js';
import { stopCardsOf } from './stop-cards.js';
import { TaskDiffs } from './task-diffs.js';
import type { RunView } from './view.js';

const SCREENSHOT_BYTES_PER_PAGE = 24 * 2 ** 20;

/** Who the page is for. */
export type Audience = Pick<Page, 'isServed' | 'link' | 'others'>;

/** Gathers what a page shows: the journal's facts, the hub's diffs and the person's answers. */
export class Reporter {
  readonly repository: Repository;
  readonly diffs: TaskDiffs;

  constructor(repository: Repository, hub: Hub) {
    this.repository = repository;
    this.diffs = new TaskDiffs(hub);
  }

  /** Without `isWhole` it is only good for the first screen, which is asked for every few seconds. */
  async page(view: RunView, audience: Audience, isWhole = true): Promise<Page> {
    const { run, state, config, phase, isRunning, pause } = view;
    const { root } = this.repository;
    const now = Date.now();
    const report = reportOf(view, isWhole ? await this.diffs.of(view) : new Map(), now);
    const answers = await readVerification(root, config, state, report.version);
    // A live run has been sent those, and otherwise the next one reads them.
    const inFields = isRunning ? [] : messagesInFields(await readReplies(run), state);
    const queued = [...view.queued, ...inFields.map((message) => ({ id: digest(message), message }))];
    const replied = afterReplies(state, queued);
    const replies = statusesOf(state, queued);
    const waits = isRunning ? currentWaits(state, now) : [];
    const standing = audience.others.map(({ key, state, needs, note }) => [key, state, needs, note]);
    return {
      ...audience,
      report,
      key: keyOf(run),
      seen: replied.replies.length,
      stamp: digest([view.stamp, phase, isRunning, pause, queued.map(({ id }) => id), answers, standing]),
      isRunning,
      waitsForPerson: isRunning && state.mode.waits === true,
      pauseAsked: pause,
      takesVerdict: standingReport(state) !== undefined && !isVerified(state),
      answers,
      cards: stopCardsOf(view, replied, report.tasks, await openReviews(this.repository, state)),
      replies: replies.map((reply) => ({
        ...reply,
        title: describeReply(reply.message, state),
        canWithdraw: reply.status === 'queued' && !isRunning && view.queued.some(({ id }) => id === reply.id),
      })),
      requests: replied.restackRequests,
      waits,
      waitingTasks: isRunning ? waitingTasks(state) : [],
      diffCommands: new Map(state.tasks.filter(isStarted).map((task) => [task.plan.id, this.diffs.command(task)])),
      screenshots: isWhole ? await screenshotsOf(report.items, run) : new Map(),
      activities: isLive(phase) ? await activitiesOf(root, view) : [],
    };
  }

  /** Writes the current version's page, and its facts as JSON. */
  async write(view: RunView): Promise<{ version: number; path: string }> {
    const page = await this.page(view, { isServed: false, link: null, others: [] });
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
