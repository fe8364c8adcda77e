import type { Command, Option } from 'commander';

/** Long flags take one dash or two, and commander knows only two. A flag's value is left as it is. */
export function withTwoDashes(args: readonly string[], program: Command): string[] {
  const options: readonly Option[] = [program, ...program.commands].flatMap((command) => command.options);
  const result: string[] = [];
  for (const arg of args) {
    const isValue = options.some(({ long, required }) => required && long === result.at(-1));
    const isLongFlag = /^-[a-z][a-z-]+(=|$)/.test(arg) && !isValue && !result.includes('--');
    result.push(isLongFlag ? `-${arg}` : arg);
  }
  return result;
}
