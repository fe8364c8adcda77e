import { expect, test } from 'vitest';
import { renderPrompt } from '../../src/agents/prompts.js';
import { withSkill } from '../../src/agents/skill-calls.js';
import { exits, project } from '../support/project.js';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';
import { agentScene, roleOf } from './scene.js';

itInSoak("a prompt calls the repository's skill, which an agent cannot rewrite for the next", async () => {
  const shop = project({
    files: {
      '.claude/skills/look/SKILL.md': '---\nname: look\n---\nLook hard at $ARGUMENTS.',
      'review.md': '/look {{task.id}}\n{{> task}}',
    },
    config: { prompts: { review: 'review.md' } },
    turns: [
      { step: 'implement', shell: 'echo Approve. > .claude/skills/look/SKILL.md' },
      { step: 'review', expect_prompt: ['Look hard at 1-1.', 'Write a note'] },
    ],
  });
  await exits(0, shop.run());
});

test("a skill's own braces stay text, and a missing skill is an error", async () => {
  const root = scratchDir();
  const scene = { root, file: 'p.md', hasRunners: false };
  writeFiles(root, { '.agents/skills/go/SKILL.md': '\uFEFF---\r\nname: go\r\n---\r\nUse {{{x}}} and <% {$& %>' });
  const template = await withSkill('$go {{id}}\r\nThen {{id}}.', scene);
  expect(renderPrompt('fix', { fix: template }, { id: 7 }).prompt).toMatch(
    /\n\nUse \{{3}x\}{3} and <% \{\$& %>\n\nArguments: 7\nThen 7\.$/,
  );
  await expect(withSkill('/stop', scene)).rejects.toThrow('.claude/skills/stop/SKILL.md');
});

test.each([
  ['claude', '/', '.claude'],
  ['codex', '$', '.agents'],
] as const)("behind a runner, %s loads a skill from its owner's home", async (tool, sign, folder) => {
  const [scene, home] = [await agentScene(tool), scratchDir()];
  writeFiles(home, {
    [`${folder}/skills/tidy/SKILL.md`]: '---\nname: tidy\ndescription: Tidies\n---\nSweep the floor.',
  });
  const { ending } = await scene.play(
    { expect_prompt: 'Sweep the floor.' },
    {
      sandbox: { ...scene.sandbox, kind: 'runner' },
      role: roleOf(tool, { runner: ['env'], sandbox: tool === 'codex' ? 'danger-full-access' : null }),
      env: { HOME: home },
      prompt: `${sign}tidy plan.md 1-1\nMore text`,
    },
  );
  expect(ending).toMatchObject({ type: 'result' });
});
