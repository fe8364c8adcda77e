import { posix } from 'node:path';
import { wordsOf } from '../commands/shell.js';
import { allCalls, type Call, Tracer } from '../commands/trace.js';
import type { Manager, Role } from '../presets.js';
import { ownerOf } from '../projects.js';
import { hazardIn, type Installed, objectionTo } from './vet.js';

/** A call that bears on the gate, and why it cannot be in it, if so. */
export interface Picked {
  call: Call;
  /** As the gate would run it. */
  run: string;
  objection: string | null;
}

/** CI often installs these for itself, and the gate has no use for coverage. */
const COVERAGE_WRAPPER = /^(nyc|c8)( -\S+)* /;
const TASK_RUNNER = /^(poe|task|run-[sp]|npm-run-all2?|concurrently|turbo|lerna) /;
const WANTED: readonly Role[] = ['test', 'browser', 'prepare', 'check', 'build'];

/** The project's gate commands among these calls. Of a script that cannot be run whole, the parts that can are taken. */
export function pick(calls: readonly Call[], installed: Installed): Picked[] {
  const { project, projects, files } = installed;
  return calls.flatMap((call): Picked[] => {
    if (!call.standsAlone || !WANTED.includes(call.role)) return [];
    const owners = new Set(
      allCalls([call]).flatMap((each) => (each.role === call.role && (ownerOf(each, projects) ?? [])) || []),
    );
    if (owners.size > 0 && !owners.has(project)) return [];
    const objection = objectionTo(call, installed);
    if (owners.size > 1 && call.calls !== null) return pick(call.calls, installed);
    const whole = { call, run: commandFor(call, installed), objection };
    if (objection === null) return [whole];
    const parts = pick(call.calls ?? withoutHazard(), installed);
    return parts.some((part) => part.call.role === call.role && part.objection === null) ? parts : [whole];

    function withoutHazard(): Call[] {
      const removable = call.role === 'test' ? hazardIn(call)?.removable : undefined;
      if (removable === undefined || call.text.search(removable) < 0) return [];
      const text = [...call.assignments, call.text.replace(removable, '')].join(' ');
      return new Tracer(files).trace({ dir: call.dir, text }).map((each) => ({ ...each, isManaged: call.isManaged }));
    }
  });
}

/** Tests often need a tracked sample of settings copied to a place that git ignores. */
export function asSettingsCopy(call: Call, { files }: Installed): Picked | null {
  const [program, from = '', to = '', ...more] = wordsOf(call.text);
  const sources =
    program === 'cp' && more.length === 0 && call.standsAlone ? files.find('.', posix.join(call.dir, from)) : [];
  const targets = sources.flatMap((path) => [to, posix.join(to, posix.basename(path))]);
  const isHarmless =
    files.hasFolder(call.dir) &&
    /^[\w.][\w./-]*$/.test(to) &&
    !targets.some((path) => files.has(posix.join(call.dir, path)));
  return sources.length > 0 && isHarmless
    ? { call: { ...call, role: 'prepare' }, run: call.text, objection: null }
    : null;
}

/** The command, started by the project's own manager whatever started it where it was found. */
function commandFor(call: Call, { project: { manager } }: Installed): string {
  const [text = '', unlaunched = ''] = [call.text, call.unlaunched].map((each) => each.replace(COVERAGE_WRAPPER, ''));
  const script = /^nr (.+)/.exec(text)?.[1];
  const start = needsExec(call, manager) ? [manager.exec, unlaunched] : [text];
  const words = script === undefined ? start : [manager.run, script];
  return [...call.assignments.filter((each) => !each.includes('$')), ...words].filter(Boolean).join(' ');
}

function needsExec({ text, unlaunched, program, calls, toolchain, isManaged }: Call, manager: Manager): boolean {
  if (text !== unlaunched || TASK_RUNNER.test(text)) return true;
  if (calls !== null) return manager.exec_scripts && toolchain === manager.toolchain;
  if (program === null) return isManaged;
  // A path such as bin/rspec or vendor/bin/pest says where the program is.
  return toolchain === manager.toolchain && !program.direct && !/^(\S*bin\/|composer )/.test(text);
}
