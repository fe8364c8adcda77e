import { expect, it } from 'vitest';
import { renderPrompt } from '../../src/agents/prompts.js';

const VIEW = {
  task: { id: '1-1', title: 'Sell', text: 'It takes {{cards}}.' },
  instructions: { files: [{ path: 'AGENTS.md', text: 'Use tabs.' }] },
  services: [{ name: 'db', image: 'postgres:17', port: 5432 }],
  note: 'Blue, please.',
};

it.each(['implement', 'rework', 'fix', 'review', 'replan'] as const)(
  'puts what must outlive a compaction into the system prompt of %s, and sends none of it twice',
  (step) => {
    const { prompt, systemPrompt } = renderPrompt(step, {}, VIEW);
    for (const text of [
      'It takes {{cards}}.',
      'Use tabs.',
      'The network is closed',
      '`db` (postgres:17)',
      '## Your result',
    ])
      expect([systemPrompt.includes(text), prompt.includes(text)], text).toEqual([true, false]);
    expect(prompt).toContain('Blue, please.');
  },
);

it("sends a person's own prompt as one message, unless it has a standing section", () => {
  const own = (template: string) => renderPrompt('fix', { fix: template }, VIEW);
  expect(own('Mend {{task.id}}.')).toEqual({ prompt: 'Mend 1-1.', systemPrompt: '' });
  expect(own('Mend.{{#standing}}{{task.title}}{{/standing}}')).toEqual({ prompt: 'Mend.', systemPrompt: 'Sell' });
});
