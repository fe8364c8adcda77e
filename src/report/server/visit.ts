import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Context } from 'hono';
import type { Message } from '../../core/format/replies.js';
import type { ReplyStatus } from '../../core/policy/replies/queued.js';
import { findTask, isStarted, stopName } from '../../core/state/queries.js';
import type { PlanSummary } from '../../store/all-plans.js';
import type { Page } from '../model.js';
import { renderLivePart, renderPage } from '../page.js';
import type { Reporter } from '../reporter.js';
import { logsOf } from '../stop-cards.js';
import type { RunView } from '../view.js';

// What a GET is answered with. None of it changes anything.

export interface ServedPlan {
  reporter: Reporter;
  /** The run as it stands now. */
  look(): Promise<RunView | null>;
  /** Brings back the person's answers after `git clean`. A save would otherwise start from none, and replace them. */
  restoreAnswers(view: RunView): Promise<void>;
  send(view: RunView, message: Message, id?: string): Promise<ReplyStatus>;
}

/** One request that has been let in. */
export interface Visit {
  plan: ServedPlan;
  view: RunView;
  link: Page['link'];
  others: PlanSummary[];
}

export async function show(context: Context, visit: Visit): Promise<Response> {
  const { part, log, diff } = context.req.query();
  if (part === 'live') return context.html(renderLivePart(await pageFor(visit, false)));
  if (log !== undefined) return showLog(context, log, visit);
  if (diff !== undefined) return showDiff(context, diff, visit);
  return context.html(renderPage(await pageFor(visit)));
}

/** A stop's link gets that stop and the replies to it. */
export async function pageFor({ plan, view, link, others }: Visit, isWhole = true): Promise<Page> {
  const page = await plan.reporter.page(view, { isServed: true, link, others }, isWhole);
  if (!link?.stop) return page;
  const { stops, carried } = view.state;
  const isOwn = (message: Message): boolean => {
    const stop =
      message.kind === 'confirm' ? carried[message.carried] : 'stop' in message ? stops[message.stop ?? -1] : undefined;
    return stop !== undefined && stopName(stop, view.state) === link.stop;
  };
  return {
    ...page,
    cards: page.cards.filter(({ name }) => name === link.stop),
    replies: page.replies.filter(({ message }) => isOwn(message)),
  };
}

async function showLog(context: Context, log: string, visit: Visit): Promise<Response> {
  const { run, state } = visit.view;
  const known = visit.link?.stop ? (await pageFor(visit, false)).cards.flatMap(({ logs }) => logs) : logsOf(state);
  const places = [join(run.record, log.slice(log.lastIndexOf('/logs/'))), join(run.root, log)];
  const path = known.includes(log) ? places.find((each) => existsSync(each)) : undefined;
  if (path === undefined) return context.text('This run has no such log.', 404);
  return context.text(await readFile(path, 'utf8'));
}

async function showDiff(context: Context, id: string, visit: Visit): Promise<Response> {
  const task = findTask(visit.view.state, id);
  const mayRead = !visit.link?.stop || (await pageFor(visit, false)).cards.some(({ stop }) => stop.task === id);
  if (task === undefined || !isStarted(task) || !mayRead) return context.text('This run has no such diff.', 404);
  return context.text(await visit.plan.reporter.diffs.whole(task));
}
