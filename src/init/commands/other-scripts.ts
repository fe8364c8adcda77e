import { posix } from 'node:path';
import { asTable } from '../../config/unchecked.js';
import { type ScriptResolver, wordsOf } from './shell.js';

/** `sh -c TEXT`, and the repository's own shell scripts. */
export const shellScripts: ScriptResolver = (line, dir, files) => {
  const inline = /^(?:ba)?sh (?:-\w+ )*-\w*c (.+)/.exec(line)?.[1];
  if (inline !== undefined) return { scripts: [{ dir, text: wordsOf(inline)[0] ?? '' }] };
  const [, shell, path = '', args = ''] = /^((?:bash|sh|source|\.) (?:-\w+ )*)?(\S+) ?(.*)/.exec(line) ?? [];
  const text = shell !== undefined || path.includes('/') ? files.text(posix.join(dir, path)) : '';
  const isShell = shell !== undefined || path.endsWith('.sh') || /^#!.*\b(ba|z|da)?sh\b/.test(text);
  if (text === '' || !isShell) return null;
  return { name: posix.basename(path), scripts: [{ dir, text: text.replace(/"?\$(?:[@*]|\{@\})"?/g, () => args) }] };
};

/** Where each task runner keeps its scripts. */
const TASK_TABLES = [
  { call: /^composer (?:run(?:-script)? )?/, file: 'composer.json', key: 'scripts', toolchain: 'php' },
  { call: /^pdm (?:run )?/, file: 'pyproject.toml', key: 'tool.pdm.scripts', toolchain: 'python' },
  { call: /^poe /, file: 'pyproject.toml', key: 'tool.poe.tasks', toolchain: 'python' },
  { call: /^task /, file: 'pyproject.toml', key: 'tool.taskipy.tasks', toolchain: 'python' },
  { call: /^hatch run /, file: 'pyproject.toml', key: 'tool.hatch.envs.default.scripts', toolchain: 'python' },
  { call: /^hatch run /, file: 'hatch.toml', key: 'envs.default.scripts', toolchain: 'python' },
];

/** The scripts of Composer, PDM, Poe, taskipy and Hatch. */
export const manifestTasks: ScriptResolver = (line, dir, files) => {
  for (const { call, file, key, toolchain } of TASK_TABLES.filter((each) => each.call.test(line))) {
    const tasks = asTable(files.valueAt(posix.join(dir, file), key));
    const name = line.replace(call, '').split(' ')[0] ?? '';
    if (!Object.hasOwn(tasks, name)) continue;
    const scripts = stepsOf(tasks[name]).map((step) => {
      const text = step.replace(/^@|\{args[^}]*\}/g, '');
      const first = text.split(' ')[0] ?? '';
      return { dir, text: first !== name && Object.hasOwn(tasks, first) ? `${call.exec(line)?.[0]}${text}` : text };
    });
    return { name, scripts, toolchain };
  }
  return null;
};

function stepsOf(task: unknown): string[] {
  if (typeof task === 'string') return [task];
  if (Array.isArray(task)) return task.flatMap(stepsOf);
  const { cmd, shell, ref, composite, sequence } = asTable(task);
  const body = Array.isArray(cmd) ? cmd.join(' ') : (cmd ?? shell ?? ref ?? composite ?? sequence);
  return body === undefined ? [] : stepsOf(body);
}

/** `just RECIPE`. No sandbox has `just`, so this only finds the commands behind it. */
export const justRecipes: ScriptResolver = (line, dir, files) => {
  const name = /^just ([\w-]+)/.exec(line)?.[1];
  if (name === undefined) return null;
  const text = ['justfile', 'Justfile', '.justfile'].map((file) => files.text(posix.join(dir, file))).join('\n');
  const [, needs, body] = new RegExp(`^@?${name}(?: [^:\\n]*)?:(?!=)(.*)\\n((?:[ \\t].*\\n?)*)`, 'm').exec(text) ?? [];
  if (body === undefined) return null;
  const recipe = body
    .replace(/^\s+@?/gm, '')
    .replace(/\{\{\s*args\s*\}\}/gi, '')
    .replace(/\{\{.*?\}\}/g, '$UNKNOWN');
  return {
    name,
    scripts: [...wordsOf(needs ?? '').map((need) => `just ${need}`), recipe].map((text) => ({ dir, text })),
  };
};
