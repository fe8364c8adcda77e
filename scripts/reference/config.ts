import { z } from 'zod';
import { configSchema } from '../../src/config/schema.js';
import { code, fenced, GENERATED, page, table } from './markdown.js';

/** The part of JSON Schema that the config's has. */
interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  examples?: unknown[];
  enum?: unknown[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | false;
  required?: string[];
  minimum?: number;
  exclusiveMinimum?: number;
  maximum?: number;
}

/** A table of the config: its dotted path, its header in TOML, and the schema that has its keys. */
interface Table {
  path: string;
  header: string;
  description: string;
  schema: Schema;
}

const EXAMPLE = `base_branch = "main"     # a key of no table stays above the first table

[roles.implementer]
tool = "claude"

[roles.reviewer]
tool = "codex"

[limits]
step = "1h30m"
budget_usd = 25`;

const INTRODUCTION = `This page lists every key of \`koryluspilot.toml\`. A key with no default here is unset, or pilot works its value out, as it
takes the current branch for \`base_branch\`. [The example config](../../koryluspilot.toml.example) says which, and shows each
key in use. [Configuration](../config.md) explains durations, globs and patterns. A size is text such as \`"512m"\` or \`"8g"\`.`;

/** JSON Schema calls these strings. The example that their schemas carry tells them apart. */
const STRING_KINDS: Record<string, string> = { '90s': 'duration', '8g': 'size' };

/** A longer default goes below its table. */
const LONGEST_DEFAULT = 60;

export function configPage(): string {
  const top = { path: '', header: '', description: '', schema: withEveryDefault() };
  return page(['# Config reference', GENERATED, fenced('toml', EXAMPLE), INTRODUCTION, ...sections(top)]);
}

/** zod leaves out the default of a value that it transforms, and so the shipped JSON Schema lacks those. */
function withEveryDefault(): Schema {
  return z.toJSONSchema(configSchema, {
    io: 'input',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }): void {
      const { def } = zodSchema._zod;
      if (def.type === 'default') jsonSchema.default ??= def.defaultValue;
    },
  }) as Schema;
}

function sections({ path, header, description, schema }: Table): string[] {
  const keys = Object.entries(schema.properties ?? {});
  const below = (name: string, value: Schema): Table | null => tableAt(path === '' ? name : `${path}.${name}`, value);
  const plain = keys.filter(([name, value]) => below(name, value) === null);
  return [
    ...(path === '' ? ['## Keys of no table'] : [`## ${code(header)}`, description]),
    ...keyTable(path, plain, schema.required),
    ...plain.flatMap(([name, value]) => [...longDefault(name, value), ...inlineTable(name, value)]),
    ...keys.flatMap(([name, value]) => below(name, value) ?? []).flatMap(sections),
  ];
}

function keyTable(path: string, keys: readonly [string, Schema][], required: readonly string[] = []): string[] {
  const rows = keys.map(([name, value]) => [
    code(name),
    typeOf(value),
    required.includes(name) ? 'required' : defaultCell(value),
    value.description ?? undescribed(path, name),
  ]);
  return table(['Key', 'Type', 'Default', 'Meaning'], rows);
}

/** Null for a key that is written as `key = value`. */
function tableAt(path: string, schema: Schema): Table | null {
  const { description = '', items, additionalProperties: entry } = schema;
  if (schema.properties) return { path, header: `[${path}]`, description, schema };
  if (items?.properties) {
    return { path, header: `[[${path}]]`, description: `${description} Repeat the table for each.`, schema: items };
  }
  if (entry === false || !entry?.properties) return null;
  return { path: `${path}.NAME`, header: `[${path}.NAME]`, description, schema: entry };
}

/** The keys of the table that may stand for a string, as in `commands = [{ run = "npm test" }]`. */
function inlineTable(name: string, schema: Schema): string[] {
  const entry = entryOf(schema);
  if (entry === undefined) return [];
  const keys = Object.entries(entry.properties ?? {});
  return [`A table in ${code(name)} has these keys:`, ...keyTable(name, keys, entry.required)];
}

function entryOf(schema: Schema): Schema | undefined {
  if (schema.properties) return schema;
  return [...(schema.anyOf ?? []), ...(schema.items ? [schema.items] : [])].map(entryOf).find(Boolean);
}

/** The checks are described together, by their table. Any other key needs words of its own. */
function undescribed(path: string, name: string): string {
  if (path === 'gate.policy') return '[The gate](../checks.md) explains this check, and gives its usual weight.';
  throw new Error(`${path}.${name} has no description. Give its schema one with .describe().`);
}

function typeOf(schema: Schema): string {
  const { type = 'any', items, anyOf, additionalProperties: entry } = schema;
  if (schema.enum) return schema.enum.map((value) => code(JSON.stringify(value))).join(', ');
  if (anyOf) return [...new Set(anyOf.map(typeOf))].join(' or ');
  if (items) return `list of ${membersOf(items)}`;
  if (type === 'object') return entry ? `table of ${membersOf(entry)}` : 'table';
  if (type === 'string') return STRING_KINDS[String(schema.examples?.[0])] ?? type;
  return `${type}${rangeOf(schema)}`;
}

function membersOf(schema: Schema): string {
  if (schema.anyOf) return [...new Set(schema.anyOf.map(membersOf))].join(' and ');
  if (schema.enum) return typeOf(schema);
  return schema.items ? 'lists' : `${typeOf(schema)}s`;
}

function rangeOf({ minimum, exclusiveMinimum, maximum }: Schema): string {
  return [
    minimum === undefined ? '' : ` from ${minimum}`,
    exclusiveMinimum === undefined ? '' : ` over ${exclusiveMinimum}`,
    maximum === undefined || maximum === Number.MAX_SAFE_INTEGER ? '' : ` up to ${maximum}`,
  ].join('');
}

function defaultCell(schema: Schema): string {
  const text = defaultOf(schema);
  if (text === null) return '';
  return text.length > LONGEST_DEFAULT ? 'see below' : code(text);
}

function longDefault(name: string, schema: Schema): string[] {
  if ((defaultOf(schema)?.length ?? 0) <= LONGEST_DEFAULT) return [];
  const values = [schema.default].flat().map((value) => code(String(value)));
  return [`The default of ${code(name)} is ${values.join(', ')}.`];
}

/** As TOML, where these values read as they do in JSON. */
function defaultOf({ default: value }: Schema): string | null {
  if (value === undefined || value === null) return null;
  return Array.isArray(value) ? `[${value.map((each) => JSON.stringify(each)).join(', ')}]` : JSON.stringify(value);
}
