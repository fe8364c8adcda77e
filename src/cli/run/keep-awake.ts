import { execa } from 'execa';

/** Each holds while its `cat` runs, which is until pilot lets go of that one's input or dies. */
const HOLDERS: Partial<Record<NodeJS.Platform, [string, string[]]>> = {
  darwin: ['caffeinate', ['-i', '-s', 'cat']],
  linux: ['systemd-inhibit', ['--what=sleep', '--who=pilot', '--why=A plan is running', 'cat']],
};

/** Keeps the machine from sleeping, where it lets a user do that. Returns the way to let go. */
export function keepAwake(): () => void {
  const holder = HOLDERS[process.platform];
  if (holder === undefined) return () => {};
  // In a session of its own it has no terminal, on which it could ask for a password.
  const child = execa(...holder, { stdout: 'ignore', stderr: 'ignore', detached: true, reject: false });
  child.unref();
  return () => child.stdin.end();
}
