import { withCommas } from '../../support/text.js';
import type { Spend } from '../format/attempts.js';
import { allAttempts } from './queries.js';
import type { Attempt, RunState } from './state.js';

export interface ToolSpend {
  tool: string;
  runs: number;
  /** Null when the tool reports no price. */
  costUsd: number | null;
  tokens: number;
}

/** The CLIs report totals per conversation, so only each conversation's highest one counts. */
export function spendByTool(state: RunState): ToolSpend[] {
  return totalsOf(allAttempts(state));
}

/** What the attempts from `start` on have added, in conversations that may be older. */
export function spendFrom(attempts: readonly Attempt[], start: number): Pick<ToolSpend, 'costUsd' | 'tokens'> {
  const [before, after] = [totalsOf(attempts.slice(0, start)), totalsOf(attempts)];
  const rise = (of: (each: ToolSpend) => number): number => sum(after.map(of)) - sum(before.map(of));
  const isPriced = attempts.slice(start).some(({ spend }) => typeof spend?.costUsd === 'number');
  return {
    costUsd: isPriced ? Number(rise(({ costUsd }) => costUsd ?? 0).toFixed(6)) : null,
    tokens: rise(({ tokens }) => tokens),
  };
}

function totalsOf(attempts: readonly Attempt[]): ToolSpend[] {
  return [...new Set(attempts.map(({ tool }) => tool))].map((tool) => {
    const own = attempts.filter((attempt) => attempt.tool === tool);
    const totals = new Map<string, Spend>();
    for (const { conversation, log, spend } of own) {
      const earlier = totals.get(conversation ?? log);
      if (spend !== null && (earlier === undefined || tokensOf(spend) >= tokensOf(earlier)))
        totals.set(conversation ?? log, spend);
    }
    const prices = [...totals.values()].flatMap(({ costUsd }) => costUsd ?? []);
    return {
      tool,
      runs: own.length,
      costUsd: prices.length === 0 ? null : Number(sum(prices).toFixed(6)),
      tokens: sum([...totals.values()].map(tokensOf)),
    };
  });
}

/** The totals of one conversation so far. */
export function spentIn(conversation: string | null, state: RunState): Spend | null {
  const own = allAttempts(state).filter((each) => conversation !== null && each.conversation === conversation);
  return own.findLast(({ spend }) => spend !== null)?.spend ?? null;
}

export function spentUsd(state: RunState): number {
  return sum(spendByTool(state).map(({ costUsd }) => costUsd ?? 0));
}

/** Null when there is no budget. */
export function budgetLeft(state: RunState): number | null {
  const { budgetUsd } = state.inputs.rules;
  return budgetUsd === null ? null : state.budgetFromUsd + budgetUsd - spentUsd(state);
}

/** What is left once each of the other steps under way has cost what a step has so far. */
export function budgetToSpend(state: RunState, others: number): number | null {
  const left = budgetLeft(state);
  if (left === null) return null;
  const priced = allAttempts(state).filter(({ spend }) => spend?.costUsd).length;
  return left - (priced === 0 ? 0 : (others * spentUsd(state)) / priced);
}

export function describeSpend({ tool, costUsd, tokens }: ToolSpend): string {
  return `${tool}: ${costUsd === null ? `${withCommas(tokens)} tokens (it reports no price)` : dollars(costUsd)}`;
}

export function dollars(amount: number): string {
  return `$${amount > 0 && amount < 0.1 ? amount.toPrecision(2) : amount.toFixed(2)}`;
}

function tokensOf({ inputTokens, outputTokens }: Spend): number {
  return inputTokens + outputTokens;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
