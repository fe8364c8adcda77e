import { z } from 'zod';
import type { AgentEvent } from '../../agents/adapter.js';
import { blocks, describeEnding } from '../../core/state/command-results.js';
import { placeOf } from '../../core/state/finding-status.js';
import type { FailedGate } from '../../core/state/queries.js';
import type { Attempt } from '../../core/state/state.js';
import { counted, indent, localTime, plain } from '../../support/text.js';

const LINES_SHOWN = 12;
const WIDTH_SHOWN = 300;

const resultSchema = z.object({
  status: z.string(),
  summary: z.string(),
  verdict: z.string().optional(),
  findings: z.array(z.object({ title: z.string() })).catch([]),
});

export function describeAttempt(task: string, { step, role, tool, startedAt, log }: Attempt): string {
  return plain(`\n== ${task} ${step}: ${role} (${tool}), ${localTime(startedAt)}\n   ${log}\n`);
}

export function describeFailedGate({ task, startedAt, result }: FailedGate): string {
  const commands = result.commands
    .filter(blocks)
    .flatMap((run) => [
      `> \`${shortened(run.command)}\` ${describeEnding(run)}`,
      ...(run.output.trim() === '' ? [] : [indent(endOf(run.output), '  | ')]),
      `  All of its output: ${run.log}`,
    ]);
  const findings = result.findings
    .filter(({ weight }) => weight !== 'report')
    .map((finding) => `- ${[finding.check, placeOf(finding)].join(' ').trim()}: ${shortened(finding.message)}`);
  const conflicts = result.unresolved.map((path) => `- An unsettled conflict in ${path}`);
  const heading = `\n== ${task} ${result.isFinal ? 'final gate' : 'gate'}: failed, ${localTime(startedAt)}\n`;
  return plain([heading, ...commands, ...findings, ...conflicts].join('\n'));
}

/** Null for what is only bookkeeping. */
export function describeAgentEvent(event: AgentEvent): string | null {
  switch (event.type) {
    case 'said':
      // Codex says its result, which has a line of its own below.
      return /^\s*\{.*\}\s*$/s.test(event.text) ? null : plain(event.text).trim();
    case 'tool_started':
      return `> ${event.tool}: ${indent(shortened(event.detail), '  ').trimStart()}`;
    case 'tool_finished':
      return indent(`${shortened(event.output)}${event.failed ? '\n(failed)' : ''}`.trim(), '  | ') || null;
    case 'notice':
      return `(${shortened(event.text)})`;
    case 'result': {
      const { data } = resultSchema.safeParse(event.value);
      return data === undefined
        ? 'Result: unreadable'
        : plain(
            [
              `Result: ${data.verdict ?? data.status}. ${data.summary}`,
              ...data.findings.map(({ title }) => `- ${title}`),
            ].join('\n'),
          );
    }
    case 'paid_credits':
      return '(The plan is used up, and this reply was paid for with credits.)';
    case 'stalled':
    case 'failed':
      return `Failed: ${shortened(event.failure.message)}`;
    default:
      return null;
  }
}

/** Test runners sum up last. */
function endOf(output: string): string {
  return shortened(plain(output).trimEnd().split('\n').slice(-LINES_SHOWN).join('\n'));
}

function shortened(text: string): string {
  const lines = plain(text).trimEnd().split('\n');
  const shown = lines
    .slice(0, LINES_SHOWN)
    .map((line) => (line.length > WIDTH_SHOWN ? `${line.slice(0, WIDTH_SHOWN)}…` : line));
  return [
    ...shown,
    ...(lines.length > LINES_SHOWN ? [`… ${counted(lines.length - LINES_SHOWN, 'more line')}`] : []),
  ].join('\n');
}
