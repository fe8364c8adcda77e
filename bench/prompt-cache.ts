// Which bytes of a night's requests the vendors' prompt caches could serve. Nothing expires here, for either build.

import { createHash } from 'node:crypto';

export interface Request {
  at: number;
  // biome-ignore lint/suspicious/noExplicitAny: Two vendors' request bodies, of which little is read.
  body: any;
}

interface Block {
  text: string;
  /** The bytes of pilot's prompt, which ends the block's text. */
  own: number;
  /** The vendor stores the request up to here. */
  isBreakpoint?: boolean;
}

interface Content {
  text?: string;
  cache_control?: object;
}

const FROM_THE_CLI = /^<(system-reminder|environment_context)>/;
const SYSTEM_PROMPT = /<standing-instructions-[0-9a-f]{12}>.*/s;

/** A module to preload into pilot, of any release. It appends each request that reaches the scripted model to `file`. */
export const recorder = (file: string) => `
import { subscribe } from 'node:diagnostics_channel';
import { appendFileSync } from 'node:fs';
subscribe('http.server.request.start', ({ request }) => {
  if (!/\\/(messages|responses)(\\?|$)/.test(request.url)) return;
  const [at, chunks, push] = [Date.now(), [], request.push.bind(request)];
  request.push = (chunk) => {
    if (chunk !== null) chunks.push(chunk);
    else appendFileSync(${JSON.stringify(file)}, JSON.stringify({ at, body: JSON.parse(Buffer.concat(chunks)) }) + '\\n');
    return push(chunk);
  };
});`;

/**
 * For each request, the bytes that no cache can serve.
 * - `own` are those of pilot's prompts, where a cache serves only a prefix that ends at an earlier request's breakpoint.
 * - `all` are counted alike, but take in the CLI's own prompt, its tools, the result's schema and the conversation.
 * - `ownAtAnyByte` supposes a kinder cache, which serves any prefix that was sent before, in any conversation.
 */
export function uncacheable(requests: Request[]) {
  const stored = new Set<string>();
  const sent: Buffer[] = [];
  return requests.map(({ body }) => {
    const blocks = 'input' in body ? openAiBlocks(body) : anthropicBlocks(body);
    // Codex gives each conversation a key of its own, and a new one gets no hit on another's prefix.
    let prefix: string = body.prompt_cache_key ?? '';
    const prefixes = blocks.map(({ text }) => {
      prefix = createHash('sha256').update(prefix).update(text).digest('hex');
      return prefix;
    });
    const missed = blocks.slice(prefixes.findLastIndex((each) => stored.has(each)) + 1);
    for (const [index, each] of prefixes.entries()) if (blocks[index].isBreakpoint) stored.add(each);

    const bytes = Buffer.from(blocks.map(({ text }) => text).join(''));
    const shared = Math.max(0, ...sent.map((earlier) => sharedLength(earlier, bytes)));
    sent.push(bytes);
    return {
      own: sum(missed.map(({ own }) => own)),
      all: sum(missed.map(({ text }) => Buffer.byteLength(text))),
      ownAtAnyByte: ownAfter(shared, blocks),
    };
  });
}

export const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

/** Anthropic reads the tools, the system prompt and the messages in this order, and stores at each `cache_control`. */
function anthropicBlocks({ model, thinking, output_config, tools, system, messages }: Request['body']): Block[] {
  // The line for billing differs from one conversation to the next, and is no part of the prompt.
  const prompt = system.filter(({ text = '' }: Content) => !text.startsWith('x-anthropic-billing-header'));
  return [
    { text: JSON.stringify([model, thinking, output_config, tools]), own: 0 },
    ...[{ role: 'system', content: prompt }, ...messages].flatMap(({ role, content }) => blocksOf(role, content)),
  ];
}

/** OpenAI puts the result's schema first, and stores at the end of the last message, since Codex marks no other place. */
function openAiBlocks({ model, reasoning, tools, text, instructions, input }: Request['body']): Block[] {
  const blocks: Block[] = [
    { text: JSON.stringify([model, reasoning, tools, text, instructions]), own: 0 },
    ...input.flatMap(({ id: _, ...item }: Request['body']) => blocksOf(item.role, item.content ?? [item])),
  ];
  return blocks.map((block, index) => ({ ...block, isBreakpoint: index === blocks.length - 1 }));
}

function blocksOf(role: string, content: string | Content[]): Block[] {
  return (typeof content === 'string' ? [{ text: content }] : content).map(({ cache_control, ...block }: Content) => {
    const { text = '' } = block;
    const own = role === 'user' && !FROM_THE_CLI.test(text) ? text : (SYSTEM_PROMPT.exec(text)?.[0] ?? '');
    return {
      text: `${role}:${text || JSON.stringify(Object.entries(block).sort())}`,
      own: Buffer.byteLength(own),
      isBreakpoint: cache_control !== undefined,
    };
  });
}

function sharedLength(one: Buffer, other: Buffer) {
  const difference = one.findIndex((byte, index) => byte !== other[index]);
  return difference === -1 ? one.length : difference;
}

function ownAfter(start: number, blocks: Block[]) {
  let end = 0;
  return sum(
    blocks.map(({ text, own }) => {
      end += Buffer.byteLength(text);
      return Math.min(own, Math.max(0, end - start));
    }),
  );
}
