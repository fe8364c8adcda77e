import { type Sandbox, SandboxFault } from '../sandbox/sandbox.js';
import { PUT_BACK, SET_ASIDE } from '../support/set-aside-scripts.js';
import { Tail } from '../support/tail.js';

/** Where agent CLIs look, at the top of a project, for instructions, skills, hooks and servers. */
const AGENT_PATHS = [
  ...['AGENTS.md', 'CLAUDE.md', 'GEMINI.md', 'QWEN.md', '.mcp.json', 'opencode.json'],
  ...['.agents', '.claude', '.codex', '.copilot', '.cursor', '.gemini', '.github', '.opencode', '.qwen', '.vscode'],
];

/** Some CLIs load these from any folder in which the agent reads a file. */
const NESTED = /(^|\/)(AGENTS|CLAUDE|CONTEXT|GEMINI|QWEN)\.md$/i;
const WORKFLOWS = /^\.github\/(workflows|actions)\//;

export interface Aside {
  /** What the agent must be told, to open its prompt. */
  notice: string;
  hasStarted(): Promise<void>;
  hasEnded(): Promise<void>;
}

export const NOTHING_ASIDE: Aside = {
  notice: '',
  async hasStarted(): Promise<void> {},
  async hasEnded(): Promise<void> {},
};

/**
 * Takes those out of the clone until the CLI has started. Where the work that it `judges` has changed one, they stay out
 * until it has ended. After a kill, pilot's next look at the clone puts them back.
 */
export async function setAside(sandbox: Sandbox, judges: readonly string[]): Promise<Aside> {
  const isAtTop = (path: string): boolean => AGENT_PATHS.includes(path.split('/')[0] ?? '');
  const changed = judges.filter((path) => (isAtTop(path) && !WORKFLOWS.test(path)) || NESTED.test(path));
  await run(sandbox, SET_ASIDE, [...AGENT_PATHS, ...changed.filter((path) => !isAtTop(path))]);
  let puttingBack: Promise<void> | undefined;
  const putBack = (): Promise<void> => {
    puttingBack ??= run(sandbox, `private=$1${PUT_BACK}`, []);
    return puttingBack;
  };
  if (changed.length === 0) return { notice: '', hasStarted: putBack, hasEnded: putBack };
  const notice =
    "The agents' own files, such as AGENTS.md and .github, are out of the folder while you work. `git show HEAD:PATH` prints one.\n\n";
  return { ...NOTHING_ASIDE, notice, hasEnded: putBack };
}

async function run(sandbox: Sandbox, script: string, args: readonly string[]): Promise<void> {
  const stderr = new Tail(500);
  const { code } = await sandbox.run({ argv: ['sh', '-c', script, 'sh', sandbox.paths.private, ...args], stderr });
  if (code === 0) return;
  throw new SandboxFault(
    `pilot could not move the agents' settings in the clone. ${stderr.text}`.trim(),
    'Check that the sandbox has free disk space, then run again.',
  );
}
