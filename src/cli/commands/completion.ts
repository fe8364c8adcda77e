import type { Command } from 'commander';
import { bashScript } from '../completion/bash.js';
import { fishScript } from '../completion/fish.js';
import type { Shell } from '../completion/shells.js';
import { zshScript } from '../completion/zsh.js';
import { type CommandOutline, outlineOf } from '../program/outline.js';

const SCRIPTS: Record<Shell, (program: CommandOutline) => string> = {
  bash: bashScript,
  zsh: zshScript,
  fish: fishScript,
};

/** The script holds all that it offers, so pressing Tab never starts Node. */
export function completion(shell: Shell, program: Command): number {
  process.stdout.write(SCRIPTS[shell](outlineOf(program)));
  return 0;
}
