import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { expectClearError } from '../support/newcomer.js';
import { newUser } from '../support/project.js';
import { writeFiles } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';

/** What is typed, and the words of the line after one Tab. */
const CASES: Record<string, string> = {
  'pilot sta': 'pilot status',
  'koryluspilot compl': 'koryluspilot completion',
  'pilot run --keep': 'pilot run --keep-going',
  'pilot run ta': 'pilot run tags.md',
  'pilot run my': 'pilot run my plan.md',
  'pilot run tags.md --at 23:00 docs/n': 'pilot run tags.md --at 23:00 docs/next.md',
  'pilot run --script reh': 'pilot run --script rehearsal.toml',
  'pilot run --script=reh': 'pilot run --script=rehearsal.toml',
  'pilot run --note ta': 'pilot run --note ta',
  'pilot init --reviewer ge': 'pilot init --reviewer gemini',
  'pilot init --reviewer=ge': 'pilot init --reviewer=gemini',
  'pilot redo ta': 'pilot redo ta',
  'pilot redo --note why 1-2 ta': 'pilot redo --note why 1-2 tags.md',
  'pilot report --addr 127.0.0.1:4191 ta': 'pilot report --addr 127.0.0.1:4191 tags.md',
  'pilot completion z': 'pilot completion zsh',
  'pilot flow wa': 'pilot flow wait',
  'pilot flow wait tags.md --role im': 'pilot flow wait tags.md --role implementer',
  'pilot lint md --wr': 'pilot lint md --write',
};

/** The keys for each case: the line, Tab, and then, at the line's start, a command that records its words. */
const keysFor = (lines: string[]) => lines.map((line) => `${line}\t\x01record \n`).join('');
const RECORD = 'record() { echo "$*" >> lines; }';

async function shellWith(shell: string) {
  const user = newUser();
  const { stdout } = await user.start(['completion', shell], user.dir);
  writeFiles(user.dir, { _pilot: stdout, 'tags.md': '', 'my plan.md': '', 'docs/next.md': '', 'rehearsal.toml': '' });
  return {
    run: (args: string[], input = '') =>
      execa(shell, args, {
        cwd: user.dir,
        env: { ...user.env, TERM: 'vt100' },
        extendEnv: false,
        input,
        detached: true,
      }),
    recorded: () => readFileSync(join(user.dir, 'lines'), 'utf8').trimEnd().split('\n'),
  };
}

const isInstalled = (name: string) => process.env.PATH?.split(delimiter).some((dir) => existsSync(join(dir, name)));

it('completes in bash', async () => {
  const cases = {
    ...CASES,
    'pilot run -appr': 'pilot run --approve',
    'pilot init -reviewer ge': 'pilot init -reviewer gemini',
  };
  const bash = await shellWith('bash');
  // An interactive bash edits its lines even when they come through a pipe.
  await bash.run(['--norc', '-i'], `${RECORD}; eval "$(cat _pilot)"\n${keysFor(Object.keys(cases))}`);
  expect(bash.recorded()).toEqual(Object.values(cases));
});

if (isInstalled('zsh'))
  itInSoak.each([
    ['evaluated', 'compinit -u -D; eval "$(cat _pilot)"'],
    ['found in $fpath', 'fpath=($PWD $fpath); compinit -u -D'],
  ])('completes in zsh, when %s', async (_, loading) => {
    const zsh = await shellWith('zsh');
    // zsh edits lines only on a terminal. A widget types each one, since a terminal would eat keys that come too early.
    const session = `${RECORD}; autoload compinit; ${loading}
      zle-line-init() { local line=$lines[1]; shift lines; zle -U "$line"$'\\n'; }
      lines=("\${(@f)$(<keys)}" exit); bindkey -e; zle -N zle-line-init`;
    const driver = `print -rn -- $1 > session; print -rn -- $2 > keys
      zmodload zsh/zpty; zpty shell zsh -f -i; zpty -w shell 'source ./session'; zpty -r shell > /dev/null; true`;
    await zsh.run(['-f', '-c', driver, 'zsh', session, keysFor(Object.keys(CASES))]);
    expect(zsh.recorded()).toEqual(Object.values(CASES));
  });

if (isInstalled('fish'))
  itInSoak('completes in fish', async () => {
    const fish = await shellWith('fish');
    // fish lists loose matches too, below the one that Tab takes.
    const script = `source _pilot
      for line in $argv
        set -l words (string split ' ' -- $line)
        set -l offers (complete --do-complete $line | string split -f1 \\t | string match -- "$words[-1]*") $words[-1]
        echo $words[1..-2] $offers[1] >> lines
      end`;
    await fish.run(['--no-config', '-c', script, ...Object.keys(CASES)]);
    expect(fish.recorded()).toEqual(Object.values(CASES));
  });

it('names the shells that it knows', async () => {
  const user = newUser();
  expectClearError(await user.start(['completion', 'csh'], user.dir), 'bash, zsh, fish');
});
