import { allCommands, type CommandOutline, type ValueOutline } from '../program/outline.js';
import { PROGRAM_NAMES } from './shells.js';

/** The script needs no bash-completion package, and uses no syntax that the bash 3.2 of macOS lacks. */
export function bashScript(program: CommandOutline): string {
  const cases = allCommands(program).flatMap(casesOf);
  return `# Completion of pilot for bash. In ~/.bashrc: eval "$(pilot completion bash)"

# Sets "offers" for a command followed by "flags", by a flag that takes a value, or by an argument's position.
_pilot_offers() {
  case $1 in
${cases.map((each) => `    ${each}`).join('\n')}
    *) offers=; return 1 ;;
  esac
}

_pilot() {
  local command=pilot position=0 flag= offers= word i
  for ((i = 1; i < COMP_CWORD; i++)); do
    word=\${COMP_WORDS[i]}
    # bash splits --at=23:00 into five words.
    if [[ $word == [=:] ]]; then flag=\${flag:-rest}
    elif [[ $flag ]]; then flag=
    elif [[ $word == -* ]]; then
      [[ $word == --* ]] || word=-$word
      if _pilot_offers "$command $word"; then flag=$word; fi
    elif _pilot_offers "$command $word flags"; then command="$command $word"
    else position=$((position + 1))
    fi
  done

  # What is typed of the word, up to the cursor.
  word=$2
  if [[ $flag ]]; then _pilot_offers "$command $flag"
  elif [[ $word == -* ]]; then
    [[ $word == --* ]] || word=-$word
    _pilot_offers "$command flags"
  else _pilot_offers "$command $position"
  fi

  local source=(-W "$offers")
  if [[ $offers == FILES ]]; then
    source=(-f)
    compopt -o filenames 2>/dev/null
  fi
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen "\${source[@]}" -- "$word")
}

complete -F _pilot ${PROGRAM_NAMES.join(' ')}
`;
}

function casesOf({ path, flags, commands, arguments: args }: CommandOutline): string[] {
  const arm = (pattern: string, offers: string): string => `'${path} '${pattern}) offers='${offers}' ;;`;
  return [
    arm('flags', flags.map(({ long }) => long).join(' ')),
    ...flags.flatMap(({ long, value }) => (value === null ? [] : [arm(long, offersOf(value))])),
    ...(commands.length === 0 ? [] : [arm('0', commands.map(({ name }) => name).join(' '))]),
    ...args.map((each, position) => arm(each.isVariadic ? '[0-9]*' : String(position), offersOf(each))),
  ];
}

function offersOf({ isFile, choices }: ValueOutline): string {
  return isFile ? 'FILES' : choices.join(' ');
}
