import type { RunState } from '../core/state/state.js';
import { DOUBT_TITLES } from '../report/doubts.js';
import type { Report } from '../report/model.js';
import type { ReportTask } from '../report/task-model.js';
import { digest } from '../support/digest.js';
import { oneLine, plain } from '../support/text.js';

const [START, END] = ['<!-- pilot: begin -->', '<!-- pilot: end -->'];
/** GitHub takes 65,536 characters, and the person may add their own. */
const MAX_LENGTH = 50_000;

/** Says that pilot made the request a draft, and so may make it ready. */
export const DRAFT_MARK = '<!-- pilot: draft -->';

export function runMarkOf({ name, startedAt }: RunState): string {
  return `<!-- pilot: run ${digest([name, startedAt], 12)} -->`;
}

/** The evidence for these tasks, as a pull request's description. `own` are lines of pilot's that open it. */
export function bodyOf(report: Report, ids: readonly string[], own: readonly string[]): string {
  const tasks = report.tasks.filter(({ id }) => ids.includes(id));
  const isWhole = ids.includes(report.branches.findLast(({ task }) => task !== 'archive')?.task ?? '');
  const doubts = report.doubts.filter(({ task, kind }) =>
    task === null ? isWhole && kind === 'final' : ids.includes(task) && kind !== 'stop',
  );
  const items = report.items.filter((item) => item.tasks.some((task) => ids.includes(task)));
  const blocks = [
    ...own,
    report.scripted && '**This run was scripted: no real model wrote or reviewed anything.**',
    ...section(
      'Look twice',
      doubts.map(({ kind, text }) => `${DOUBT_TITLES[kind]}: ${asText(text)}`),
      '##',
    ),
    ...tasks.flatMap(taskBlocks),
    ...section(
      'Try by hand',
      items.map(({ title, expected }) => [title, expected].filter(Boolean).map(asText).join(': ')),
    ),
    `Made with pilot from the plan "${asText(report.title)}".`,
  ];
  const text = blocks.filter(Boolean).join('\n\n');
  return `${START}\n${text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}\n\nThe report has the rest.` : text}\n${END}`;
}

/** Replaces pilot's part of a description, and keeps what people wrote around it. */
export function withBody(existing: string, body: string): string {
  const [start, end] = [existing.indexOf(START), existing.lastIndexOf(END)];
  if (start === -1 || end < start) return `${existing}\n\n${body}`.trim();
  const isSame = existing.slice(start, end + END.length).replaceAll('\r\n', '\n') === body;
  return isSame ? existing : existing.slice(0, start) + body + existing.slice(end + END.length);
}

function taskBlocks({ id, title, summary, decisions, gates, reviews }: ReportTask): string[] {
  const gate = gates.findLast(({ final }) => !final);
  const review = reviews.at(-1);
  const commands =
    gate?.commands.map(
      ({ command, ending }) => `${asText(command.includes('`') ? command : `\`${command}\``)} ${ending}`,
    ) ?? [];
  const criteria =
    review?.criteria.map(
      ({ text, met, evidence }) => `${met ? 'Met' : '**Not met**'}: ${asText(text)} (${asText(evidence)})`,
    ) ?? [];
  return [
    `## ${asText(id)} ${asText(title)}`,
    asParagraphs(summary),
    ...section('Decisions', decisions.map(asText)),
    ...section('Gate', [
      ...(commands.length === 0 ? ['No command checked this change.'] : commands),
      ...(gate?.evidence ?? []),
    ]),
    ...section(`Review ${review?.number} by ${review?.role}: ${review?.verdict.replace('_', ' ')}`, criteria),
  ];
}

function section(heading: string, lines: readonly string[], level = '###'): string[] {
  return lines.length === 0 ? [] : [`${level} ${heading}`, lines.map((line) => `- ${line}`).join('\n')];
}

/** No markup, mention, closing keyword or slash command. Code in backticks stays code. */
export function asText(text: string): string {
  const pieces = oneLine(text, 1500).split(/(`[^`]+`)/);
  // A word joiner breaks up what a forge would act on even when it is escaped.
  const inert = (piece: string): string => piece.replace(/@|#|:(?=\/\/)|\bGH-|!(?=\d)/gi, '$&\u2060');
  const asCode = (piece: string): string => piece.replace(/[#!](?=\d)|<!(?=--)|:(?=\/\/\S+\/\d)/g, '$&\u2060');
  return pieces
    .map((piece, index) => (index % 2 === 1 ? asCode(piece) : inert(piece.replace(/[\\`*_~[\]<>|!&#]/g, '\\$&'))))
    .join('')
    .replace(/^[-+/]/, '\\$&');
}

export function asParagraphs(text: string): string {
  return plain(text).split(/\n+/).map(asText).join('\n\n');
}
