import { InvalidArgumentError } from 'commander';

/** Takes the exit code of the command that ran. */
export type Exit = (code: number) => void;

export const PLAN = ['[plan]', "the plan's file (default: the one that was run last)"] as const;
export const CONFIG = [
  '--config <file>',
  'the config (default: koryluspilot.toml at the top of the repository)',
] as const;

/** The parser of a flag that may be repeated. */
export function collected(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(most: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
  };
}
