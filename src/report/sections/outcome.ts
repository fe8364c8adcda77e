import { counted, oneLine, shellWord, zonedTime } from '../../support/text.js';
import { unanswered } from '../checklist.js';
import type { Page, Report } from '../model.js';
import type { Tone } from './parts.js';

// The words of the first screen.

const OUTCOMES: Record<Report['state'], [Tone, string]> = {
  running: ['info', 'Running'],
  waiting: ['info', 'Waiting'],
  interrupted: ['warn', 'Interrupted'],
  paused: ['warn', 'Paused'],
  stopped: ['bad', 'Stopped, and waiting for you'],
  awaiting_check: ['good', 'Finished, and ready for you to check'],
  verified: ['good', 'Verified'],
};

export const REQUEST_WORDS = { redo: 'to be redone', drop: 'to be dropped', amend: 'to be amended' };

export function outcomeOf({ report, cards, answers, requests }: Page): [Tone, string] {
  const { state, progress } = report;
  if (state === 'stopped' && report.pause !== null) return ['warn', 'Paused'];
  if (state === 'stopped' && cards.every(({ isAnswered }) => isAnswered)) return ['info', 'Stopped, and answered'];
  if (state !== 'awaiting_check') return OUTCOMES[state];
  if (progress.total === 0 && progress.dropped.length > 0) return ['warn', 'Every task was dropped'];
  const hasComplaints = complaintsIn(answers) > 0 || Boolean(answers?.comment.trim()) || requests.length > 0;
  return hasComplaints ? ['warn', 'Finished, but you want changes'] : OUTCOMES[state];
}

function complaintsIn(answers: Page['answers']): number {
  return Object.values(answers?.items ?? {}).filter(({ status }) => status === 'ng').length;
}

type Need = [href: string | null, text: string];

/** What the person should do or know first, each with where to go. */
export function needsOf(page: Page): Need[] {
  const { report, answers, cards, replies, waits, requests, others, isRunning, pauseAsked } = page;
  const goOn = `Go on with \`pilot run ${shellWord(report.plan)}\`.`;
  const open = unanswered(report.items, answers).length;
  const queued = replies.filter(({ status }) => status === 'queued').length;
  const elsewhere = others.filter(({ needs }) => needs.length > 0).length;
  const { dropped } = report.progress;
  const needs: (Need | false)[] = [
    ...cards
      .filter(({ isAnswered }) => !isAnswered)
      .map(
        ({ name, stop: { task, summary } }): Need => [
          `#stop-${name}`,
          `${task === null ? '' : `${task}: `}${summary.replaceAll('`', '')}`,
        ],
      ),
    replies.at(-1)?.status === 'refused' && ['#replies', 'Your last reply was refused. Its text is kept.'],
    ...requests.map(({ kind, task }): Need => [`#task-${task}`, `${task} is ${REQUEST_WORDS[kind]}`]),
    queued > 0 && !isRunning && report.state !== 'interrupted' && [null, `What you have replied is queued. ${goOn}`],
    ...report.doubts
      .filter(({ kind }) => kind === 'final')
      .slice(0, 3)
      .map(({ text }): Need => ['#doubts', `The final review: ${text}`]),
    ...waits.map(
      ({ task, until, reason }): Need => [null, `${task ?? 'The plan'} waits until ${zonedTime(until)}: ${reason}.`],
    ),
    pauseAsked !== null && report.pause === null && [null, 'It pauses when its current step ends.'],
    report.pause !== null && [null, `${report.pause} ${isRunning ? '' : goOn}`],
    report.state === 'interrupted' && [null, `The run has ended unfinished. Nothing is lost. ${goOn}`],
    dropped.length > 0 && [`#task-${dropped[0]}`, `Dropped: ${oneLine(dropped.join(', '), 200)}`],
    complaintsIn(answers) > 0 && ['#checklist', `You marked ${counted(complaintsIn(answers), 'item')} NG`],
    report.doubts.length > 0 && ['#doubts', `${counted(report.doubts.length, 'reason')} to look twice`],
    report.state !== 'verified' && open > 0 && ['#checklist', `${counted(open, 'item')} to try by hand`],
    page.takesVerdict &&
      open === 0 &&
      queued === 0 &&
      (answers === null ? ['#checklist', 'Give your verdict'] : [null, `Your answers are saved. ${goOn}`]),
    report.state === 'verified' && [
      report.branches.length > 0 ? '#branches' : null,
      'You found nothing wrong. The work is ready to merge.',
    ],
    others.length > 0 && [
      '#plans',
      `${counted(others.length, 'other plan')} on this machine${elsewhere > 0 ? `, ${elsewhere} waiting for you` : ''}`,
    ],
  ];
  return needs.filter((need) => need !== false);
}
