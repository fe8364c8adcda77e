import { describe, expect, it } from 'vitest';
import { budgetLeft, budgetToSpend, describeSpend, dollars, spendByTool } from '../../../src/core/state/spend.js';
import { Night, played } from '../night.js';
import { failing } from '../values.js';

describe('the budget', () => {
  it("counts a conversation's cumulative totals once, holds across runs, and is renewed by its printed command", () => {
    const implement = [{ ...failing('transient'), costUsd: 4 }, { costUsd: 7 }, { costUsd: 4 }];
    const night = new Night({ tasks: ['One', 'Two'], turns: { implement }, rules: { budgetUsd: 10 } });
    expect([budgetLeft(night.state), budgetLeft(night.run('1-2 implement').state)]).toEqual([10, 3]);
    expect(night.run().stop).toMatchObject({
      task: '1-2',
      step: 'review',
      reason: 'budget',
      summary: 'The plan has cost $11.00, which uses up limits.budget_usd of $10.00.',
    });
    expect(night.restart().reply().run().stops).toEqual(['1-2 budget']);
    expect([night.resume().stops, budgetLeft(night.state)]).toEqual([[], 10]);
    expect([budgetLeft(night.edit().state), budgetLeft(night.edit({ rules: { budgetUsd: 20 } }).state)]).toEqual([
      10, 9,
    ]);
  });

  it('counts a tool without a price in tokens, and takes a new total with no renewal', () => {
    const turns = {
      implement: [{ costUsd: 0.5 }, { costUsd: 0.5 }],
      review: [{ tool: 'codex', costUsd: null, tokens: 2200 }],
    };
    const night = played(turns, { tasks: ['One', 'Two', 'Three'], rules: { budgetUsd: 1 } });
    expect(night.stop.evidence).toEqual(['claude: $1.00\ncodex: 2,200 tokens (it reports no price)']);
    expect(night.statuses).toEqual(['done', 'stopped', 'pending']);
    expect([night.edit({ rules: { budgetUsd: 5 } }).run().stops, budgetLeft(night.state)]).toEqual([[], 4]);
  });

  it('is not renewed by -approve at another stop', () => {
    const night = played({ implement: [{ ...failing('timeout'), costUsd: 4 }] }, { rules: { budgetUsd: 10 } });
    expect(budgetLeft(night.reply('-approve').state)).toBe(6);
  });

  it('sets aside what a step has cost so far for each that is under way', () => {
    const scene = { tasks: ['One', 'Two'], rules: { budgetUsd: 20 } };
    const { state } = played({ implement: [{ costUsd: 2 }, { costUsd: 4 }] }, scene);
    expect([0, 1, 2].map((others) => budgetToSpend(state, others))).toEqual([14, 11, 8]);
    expect([budgetToSpend(new Night(scene).state, 2), budgetToSpend(played().state, 2)]).toEqual([20, null]);
  });
});

describe('what a tool has cost', () => {
  /** Each attempt is its conversation, then what its CLI reported. */
  function spent(...attempts: [string | null, object | null][]) {
    const night = new Night({ rules: { budgetUsd: 10 } });
    for (const [index, [conversation, spend]] of attempts.entries()) {
      night.record([
        { type: 'attempt_started', task: null, tool: 'claude', log: `${index}.log` },
        ...(conversation ? [{ type: 'conversation_known', task: null, conversation }] : []),
        { type: 'attempt_finished', task: null, outcome: { kind: 'failed', failure: {} }, spend },
      ]);
    }
    return night.state;
  }
  const spend = (costUsd: number, inputTokens: number, outputTokens = 0) => ({ costUsd, inputTokens, outputTokens });

  it('is the highest total of each conversation, since a CLI that fails may report less or nothing', () => {
    const state = spent(['a', spend(1, 10, 5)], ['a', spend(2, 10, 5)], ['a', spend(0, 0)], ['a', null]);
    expect([spendByTool(state), budgetToSpend(state, 1)]).toEqual([
      [{ tool: 'claude', runs: 4, costUsd: 2, tokens: 15 }],
      7,
    ]);
  });

  it('counts each attempt whose conversation is unknown, with no error of rounding', () => {
    expect(spendByTool(spent([null, spend(0.1, 1)], [null, spend(0.2, 1)]))[0].costUsd).toBe(0.3);
  });

  it('includes work that was redone', () => {
    const night = played({ implement: [{ costUsd: 1 }, { costUsd: 2 }] })
      .restack({ redone: ['1-1'] })
      .run();
    expect(spendByTool(night.state).map(describeSpend)).toEqual(['claude: $3.00']);
  });

  it('is never shown as nothing when it is something', () => {
    expect([0, 0.0012, 0.1, 12.345678].map(dollars)).toEqual(['$0.00', '$0.0012', '$0.10', '$12.35']);
  });
});
