import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import type { Code, Nodes } from 'mdast';
import { toString as textOf } from 'mdast-util-to-string';
import { parse, stringify } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { parseScript } from '../../src/agents/scripted/script.js';
import { parseConfig } from '../../src/config/parse.js';
import { parsePlan } from '../../src/plan/parse.js';
import { messageOf } from '../../src/support/errors.js';
import { shippedPath } from '../../src/support/shipped.js';
import { refusedCalls } from './command-lines.js';
import { blocksIn, PAGES, type Page, placeOf, readPage } from './pages.js';

const MINIMAL_CONFIG = { roles: { implementer: { tool: 'claude' }, reviewer: { tool: 'codex' } } };

/** The one TOML that pilot does not read: a project of the gate's corpus, which only the tests do. */
const isCorpusSample = ({ path }: Page, { value }: Code) =>
  path === 'docs/development.md' && /^\[shortcuts\]/m.test(value);

describe.each(PAGES.map((page) => [page.path, page] as const))('%s', (_, page) => {
  /** What `check` returns or throws for each node, with the node's place. */
  const problemsOf = <T extends Nodes>(nodes: T[], check: (node: T) => string[]) =>
    nodes.flatMap((node) => attempt(() => check(node)).map((problem) => `${placeOf(page, node)}: ${problem}`));

  it('opens with an example', () => {
    // The README first says what pilot is, so its first section may hold the example.
    const sections = page.nodes.filter((node) => node.type === 'heading' && node.depth === 2);
    const end = sections[page.path === 'README.md' ? 1 : 0];
    const opening = end === undefined ? page.nodes : page.nodes.slice(0, page.nodes.indexOf(end));
    expect(opening.map(({ type }) => type)).toContain('code');
  });

  it('has configs and scripts that load', () => {
    const blocks = blocksIn(page.nodes, 'toml').filter((block) => !isCorpusSample(page, block));
    expect(problemsOf(blocks, loadToml)).toEqual([]);
  });

  it('has plans that read as plans', () => {
    const blocks = blocksIn(page.nodes, 'markdown', 'md').filter(({ value }) => /^\s*[-*] \[[ x]\] /m.test(value));
    expect(problemsOf(blocks, readAsPlan)).toEqual([]);
  });

  it('has commands that pilot accepts', () => {
    const blocks = page.nodes.filter((node) => node.type === 'code');
    expect(problemsOf(blocks, (block) => refusedCalls(shellIn(block)))).toEqual([]);
  });

  it('has links that lead somewhere', () => {
    const links = page.nodes.filter((node) => 'url' in node).filter(({ url }) => !/^[a-z]+:/.test(url));
    expect(problemsOf(links, ({ url }) => (resolves(url, page) ? [] : [`${url} is not there`]))).toEqual([]);
  });
});

function attempt(check: () => string[]): string[] {
  try {
    return check();
  } catch (error) {
    return [messageOf(error)];
  }
}

function loadToml({ value }: Code): string[] {
  if (/^\[\[turn\]\]/m.test(value)) parseScript(value, 'script');
  else parseConfig(stringify(merged(MINIMAL_CONFIG, parse(value))), 'merged config');
  return [];
}

function merged(below: unknown, above: unknown): unknown {
  if (!isTable(below) || !isTable(above)) return above;
  return { ...below, ...Object.fromEntries(Object.keys(above).map((key) => [key, merged(below[key], above[key])])) };
}

function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A dialect may be told by its path, which a block can give in a first line such as `<!-- specs/tags/tasks.md -->`. */
function readAsPlan({ value }: Code): string[] {
  const file = /^<!-- (\S+\.md) -->/.exec(value)?.[1] ?? 'plan.md';
  return parsePlan(value, file).tasks.length > 0 ? [] : ['It has no task.'];
}

/** The lines of a block that a person or systemd would run. */
function shellIn({ lang, value }: Code): string {
  if (['sh', 'bash', 'shell'].includes(lang ?? '')) return value;
  const prompted = lang === 'console' ? /^\$ ((?:.*\\\n)*.*)/gm : /^ExecStart=((?:.*\\\n)*.*)/gm;
  return [...value.matchAll(prompted)].map(([, line]) => line).join('\n');
}

function resolves(url: string, from: Page): boolean {
  const [file = '', anchor] = decodeURI(url).split('#');
  const path = file === '' ? from.path : posix.join(posix.dirname(from.path), file);
  if (!existsSync(shippedPath(path))) return false;
  if (anchor === undefined || !path.endsWith('.md')) return true;
  return anchorsOf(PAGES.find((page) => page.path === path) ?? readPage(path)).includes(anchor);
}

/** As GitHub names them: a heading that comes again gets a number. */
function anchorsOf({ nodes }: Page): string[] {
  const slugs = nodes
    .filter(({ type }) => type === 'heading')
    .map((heading) => textOf(heading).toLowerCase())
    .map((text) => text.replace(/[^\p{L}\p{N}_ -]/gu, '').replaceAll(' ', '-'));
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((each) => each === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}
