import { allCommands, type CommandOutline, type FlagOutline, type ValueOutline } from '../program/outline.js';
import { PROGRAM_NAMES } from './shells.js';

export function fishScript(program: CommandOutline): string {
  const commands = allCommands(program);
  const paths = commands.map(({ path }) => quoted(path));
  const flagsWithValue = commands.flatMap(({ path, flags }) =>
    flags.filter(({ value }) => value !== null).map(({ long }) => quoted(`${path} ${long}`)),
  );
  const rules = ['--no-files', ...commands.flatMap(rulesOf)];
  const aliases = PROGRAM_NAMES.filter((name) => name !== program.name);
  return `# Completion of pilot for fish. In ~/.config/fish/config.fish: pilot completion fish | source

# Whether the cursor is in this command and, if a position is given, at that argument.
function __pilot_at --argument-names wanted_path wanted_position
    set -l paths ${paths.join(' ')}
    set -l flags_with_value ${flagsWithValue.join(' ')}
    set -l path pilot
    set -l position 0
    set -l is_value false
    for word in (commandline -opc)[2..-1]
        if $is_value
            set is_value false
        else if string match -q -- '-*' $word
            contains -- "$path "(string replace -r -- '^--?' -- $word) $flags_with_value; and set is_value true
        else if contains -- "$path $word" $paths
            set path "$path $word"
        else
            set position (math $position + 1)
        end
    end
    test "$path" = "$wanted_path"; or return 1
    test -z "$wanted_position"; and return 0
    not $is_value; and string match -q -- $wanted_position $position
end

complete -c pilot --erase
${rules.map((rule) => `complete -c pilot ${rule}`).join('\n')}
${aliases.map((name) => `complete -c ${name} --wraps pilot`).join('\n')}
`;
}

function rulesOf({ path, flags, commands, arguments: args }: CommandOutline): string[] {
  const at = (position = ''): string => `-n '__pilot_at "${path}" "${position}"'`;
  return [
    ...commands.map(({ name, summary }) => `${at('0')} -a ${name} -d ${quoted(summary)}`),
    ...flags.map((flag) => `${at()} ${flagRule(flag)}`),
    ...args.map((each, position) => `${at(each.isVariadic ? '*' : String(position))} ${offersOf(each)}`),
  ];
}

function flagRule({ long, short, value, summary }: FlagOutline): string {
  const names = `-l ${long.slice(2)}${short === null ? '' : ` -s ${short.slice(1)}`}`;
  return `${names}${value === null ? '' : ` -r ${offersOf(value)}`} -d ${quoted(summary)}`;
}

function offersOf({ isFile, choices }: ValueOutline): string {
  if (isFile) return '--force-files';
  return choices.length === 0 ? '--no-files' : `--no-files -a ${quoted(choices.join(' '))}`;
}

/** Unlike sh, fish reads backslashes inside single quotes. */
function quoted(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}
