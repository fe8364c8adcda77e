import { execa } from 'execa';
import type { Code, Nodes } from 'mdast';
import { toString as textOf } from 'mdast-util-to-string';
import { expect, it } from 'vitest';
import { shellWord } from '../../src/support/text.js';
import { newUser, PILOT } from '../support/project.js';
import { blocksIn, readPage } from './pages.js';

function section(path: string, title: string): Nodes[] {
  const { nodes } = readPage(path);
  const starts = nodes.filter((node) => node.type === 'heading' && node.depth === 2);
  const index = starts.findIndex((heading) => textOf(heading) === title);
  return nodes.slice(nodes.indexOf(starts[index]), nodes.indexOf(starts[index + 1]));
}

/** What the reader does with a block: types its commands, or saves it under the name in its first line. */
function asTyped({ lang, value }: Code): string {
  if (lang === 'sh') return value;
  return `cat > ${/^(?:#|<!--) (\S+)/.exec(value)?.[1]} <<'END_OF_FILE'\n${value}\nEND_OF_FILE`;
}

it('takes a newcomer from an empty folder to a finished rehearsal', async () => {
  const walkthrough = section('docs/start.md', 'A free rehearsal');
  const user = newUser();
  const script = [
    `pilot() { ${shellWord(process.execPath)} ${shellWord(PILOT)} "$@"; }`,
    // `set -e` alone would overlook a failure before `&&`.
    ...blocksIn(walkthrough, 'sh', 'toml', 'markdown').map((block) => `${asTyped(block)}\ntest $? = 0`),
  ].join('\n');

  const { exitCode, all } = await execa('bash', ['-ec', script], {
    cwd: user.dir,
    env: user.env,
    extendEnv: false,
    reject: false,
    all: true,
    stdin: 'ignore',
  });

  expect(exitCode, all).toBe(0);
  for (const { value } of blocksIn(walkthrough, 'text')) expect(all).toContain(value);
  expect(all).toContain('finished, for you to check');
  const root = `${user.dir}/greeter`;
  expect(user.git(root, 'show', 'plan-1-2:greet.sh')).toBe('echo Hello $1');
  expect(user.git(root, 'status', '--porcelain')).toBe('');
});
