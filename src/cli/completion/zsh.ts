import { shellWord } from '../../support/text.js';
import { allCommands, type CommandOutline, type FlagOutline, type ValueOutline } from '../program/outline.js';
import { PROGRAM_NAMES } from './shells.js';

/** The script works both when it is evaluated and as a file named `_pilot` in `$fpath`. */
export function zshScript(program: CommandOutline): string {
  const names = PROGRAM_NAMES.join(' ');
  return `#compdef ${names}
# Completion of pilot for zsh. In ~/.zshrc, after compinit: eval "$(pilot completion zsh)"

${allCommands(program).map(functionOf).join('\n\n')}

if [[ $funcstack[1] == _pilot ]]; then _pilot "$@"; else compdef _pilot ${names}; fi
`;
}

function functionOf(command: CommandOutline): string {
  const body = command.commands.length === 0 ? leafBody(command) : parentBody(command);
  return `${functionName(command)}() {\n${body}\n}`;
}

function functionName({ path }: CommandOutline): string {
  return `_${path.replaceAll(' ', '_')}`;
}

function leafBody({ flags, arguments: args }: CommandOutline): string {
  const positions = args.map((each, index) => `${each.isVariadic ? '*' : index + 1}${valueSpec(each)}`);
  return `  _arguments -S${continued([...flags.flatMap(flagSpecs), ...positions])}`;
}

function parentBody({ flags, commands }: CommandOutline): string {
  const specs = [...flags.flatMap(flagSpecs), '1:command:->command', '*::argument:->argument'];
  return `  local curcontext=$curcontext state state_descr line
  local -A opt_args
  local -a subcommands
  subcommands=(${continued(commands.map(({ name, summary }) => `${name}:${summary}`))}
  )
  _arguments -C${continued(specs)} && return
  case $state:$line[1] in
    command:*) _describe command subcommands ;;
${commands.map((each) => `    argument:${each.name}) ${functionName(each)} ;;`).join('\n')}
  esac`;
}

function flagSpecs({ long, short, value, summary, isRepeatable }: FlagOutline): string[] {
  const rest = `[${escaped(summary)}]${value === null ? '' : valueSpec(value)}`;
  const names = [`${long}${value === null ? '' : '='}`, ...(short === null ? [] : [short])];
  return names.map((name) => `${isRepeatable ? '*' : ''}${name}${rest}`);
}

/** A lone space shows the value's name, and offers nothing. */
function valueSpec({ name, isFile, choices }: ValueOutline): string {
  return `:${escaped(name)}:${isFile ? '_files' : choices.length > 0 ? `(${choices.join(' ')})` : ' '}`;
}

function escaped(text: string): string {
  return text.replace(/[\\[\]:]/g, '\\$&');
}

function continued(words: readonly string[]): string {
  return words.map((word) => ` \\\n    ${shellWord(word)}`).join('');
}
