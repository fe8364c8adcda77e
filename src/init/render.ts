import { LOCAL_SCHEMA } from '../config/json-schema.js';
import { tomlValue } from '../config/toml-value.js';
import type { Tool } from '../config/tools.js';
import type { Survey } from './survey.js';

export interface Draft extends Survey {
  implementer: Tool;
  reviewer: Tool;
}

const LINE_WIDTH = 110;

/** The text of `koryluspilot.toml`. Nothing from the repository goes into a comment, where it could not be escaped. */
export function renderConfig(draft: Draft): string {
  const { image, setup, hosts, packages, env, services, gate, migrations } = draft;
  const sections = [
    [`#:schema ./${LOCAL_SCHEMA}`, '# `pilot doctor` tries all of this, and spends no quota.'],
    [
      '[sandbox]',
      '# What agents and the gate work in. It needs git and sh.',
      ...(image === null
        ? ['# image = "debian:bookworm"']
        : settings('image' in image ? image : { dockerfile: image.dockerfile })),
      '# Installs dependencies. It runs again when a manifest or lockfile changes.',
      ...settings({ setup }),
      '# All that a sandbox can reach, besides its model.',
      ...settings({ allow_hosts: hosts }),
      ...(packages.length === 0 ? [] : ['# System packages, as your CI installs them.', ...settings({ packages })]),
    ],
    Object.keys(env).length === 0
      ? []
      : ['# Agents can read these, so add no secret.', '[sandbox.env]', ...settings(env)],
    ...services.map(({ published: _, omitted, env: variables, ...service }, index) => [
      ...(index === 0 ? ['# Each role and each gate gets its own, empty, on localhost and by this name.'] : []),
      '[[sandbox.services]]',
      ...settings({
        ...service,
        port: service.ready ? undefined : service.port,
        env: Object.keys(variables).length === 0 ? undefined : variables,
      }),
    ]),
    [
      '# Each role needs `pilot login ROLE` once, or else auth = "api-key".',
      '[roles.implementer]',
      ...settings({ tool: draft.implementer }),
    ],
    ['[roles.reviewer]', ...settings({ tool: draft.reviewer })],
    [
      '[gate]',
      `# Every task must pass these.${gate.some(({ paths }) => paths) ? ' Each runs when a changed file matches its paths.' : ''}`,
      ...settings({ commands: gate.map((command) => (Object.keys(command).length === 1 ? command.run : command)) }),
    ],
    migrations.length === 0
      ? []
      : [
          '# A task may change these only when it has the line "- **Protected**: db".',
          '[[protected]]',
          ...settings({ name: 'db', label: 'Database schema', paths: migrations }),
        ],
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function settings(table: object): string[] {
  return Object.entries(table).flatMap(([key, value]) => {
    if (value === undefined) return [];
    const line = pair(key, value);
    if (line.length <= LINE_WIDTH || !Array.isArray(value)) return line;
    return [`${key} = [`, ...value.map((each) => `  ${inline(each)},`), ']'];
  });
}

function pair(key: string, value: unknown): string {
  return `${/^[\w-]+$/.test(key) ? key : inline(key)} = ${inline(value)}`;
}

/** smol-toml writes no inline tables, so it is asked only for the scalars. */
function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return tomlValue(value);
  const pairs = Object.entries(value).map(([key, each]) => pair(key, each));
  return `{ ${pairs.join(', ')} }`;
}
