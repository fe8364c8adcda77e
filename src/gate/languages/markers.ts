import type { Source, Span } from './source.js';

/** Something in a file that turns a test or a check off. */
export interface Marker {
  token: string;
  offset: number;
  /** The same for the same marker after a move or a new indent. A skip's holds the test that it skips. */
  key: string;
  line: string;
  reason: string | null;
}

const SKIPPING_BUILD_TAG = /^(?:go:build|\+build) .*/;

/** `wasTest` says that the file's cases used to run, so that a new build constraint on it is a skip. */
export function markersOf(source: Source, wasTest: boolean): Marker[] {
  const { language, code, holdsCases } = source;
  const isTestCode = holdsCases || source.path.endsWith('conftest.py');
  const inCode = (pattern: RegExp | undefined): RegExpExecArray[] =>
    pattern === undefined ? [] : [...code.matchAll(pattern)];
  const skips = inCode(isTestCode ? language.skips : undefined).map(({ 0: token, index }) =>
    codeMarker(source, token, index, caseAt(source, index)),
  );
  const silencers = inCode(language.silencingCode).map(({ 0: token, index }) => codeMarker(source, token, index, ''));
  const inComments = source.comments.flatMap((span) => {
    const text = commentText(source, span);
    const match = language.silencingComments.exec(text) ?? (wasTest ? SKIPPING_BUILD_TAG.exec(text) : null);
    if (match === null) return [];
    const token = match[0].replace(/^#\s+/, '');
    const rest = text.slice(match.index + match[0].length);
    const reason = language.silencingComments.test(rest) ? null : asReason(rest);
    return {
      token,
      offset: span.start,
      key: token,
      line: lineOf(source, span.start),
      reason: reason ?? reasonAbove(source, span.start),
    };
  });
  return [...skips, ...silencers, ...inComments].filter(({ line }) => !language.isCustomary?.(source.path, line));
}

function codeMarker(source: Source, found: string, offset: number, about: string): Marker {
  const token = found.replace(/\s+/g, ' ');
  const reason = reasonInCall(source, offset, found) ?? reasonBeside(source, offset) ?? reasonAbove(source, offset);
  return { token, offset, key: `${token} ${about}`.trim(), line: lineOf(source, offset), reason };
}

/** The case that holds the offset, or else the one that follows, which an attribute or a suite's marker is about. */
function caseAt({ cases }: Source, offset: number): string {
  return (
    (cases.findLast(({ start, end }) => start <= offset && offset < end) ?? cases.find(({ start }) => start > offset))
      ?.name ?? ''
  );
}

/** As in `t.Skip("why")` or `reason="why"`. In `it.skip("name", ...)` the string is the test's name. */
function reasonInCall({ text }: Source, offset: number, token: string): string | null {
  const after = text.slice(offset + token.length, offset + token.length + 400);
  const isNamingCall =
    /^(?:[xf][a-z]+$|[XPF][A-Z]|(?:it|test|describe|suite|context|specify)\s*[.[](?!skip$))|^(?:it|test|describe|suite|specify)\s*\.|importorskip/.test(
      token,
    );
  const direct = isNamingCall ? null : /^[\s(=:]{1,40}(["'`])(.+?)\1/.exec(after);
  const named = /^[^\n]{0,200}?(?:\n[^\n@#]{0,200}?){0,3}\breason\s*=\s*(["'])(.+?)\1/.exec(
    after.split(/\n\s*(?:def|fn|class) /)[0] ?? '',
  );
  const last = /skip(If|Unless)$/.test(token) ? /, *(["'])(.+?)\1\)/.exec(after.split('\n')[0] ?? '') : null;
  return asReason((direct ?? named ?? last)?.[2] ?? '');
}

function reasonBeside(source: Source, offset: number): string | null {
  const comment = source.comments.find(({ start }) => start > offset);
  return comment === undefined || source.text.slice(offset, comment.start).includes('\n')
    ? null
    : plainComment(source, comment);
}

/** A comment that has the line above to itself. Documentation is about the code, not about the marker. */
function reasonAbove(source: Source, offset: number): string | null {
  const { text, code } = source;
  const lineStart = text.lastIndexOf('\n', offset) + 1;
  const aboveStart = text.lastIndexOf('\n', lineStart - 2) + 1;
  const comment = source.comments.findLast(({ start, end }) => start >= aboveStart && end <= lineStart);
  if (comment === undefined || code.slice(aboveStart, lineStart).trim() !== '') return null;
  return /^(\/\*\*|\/\/[/!]|#!)/.test(text.slice(comment.start, comment.start + 3))
    ? null
    : plainComment(source, comment);
}

function plainComment(source: Source, span: Span): string | null {
  const text = commentText(source, span);
  return source.language.silencingComments.test(text) ? null : asReason(text);
}

function asReason(text: string): string | null {
  const reason = text.replace(/^[\s:#/-]+/, '').trim();
  return /\p{L}.*\p{L}/u.test(reason) && !/^(<explanation>|todo|fixme)$/i.test(reason) ? reason : null;
}

function commentText({ text }: Source, { start, end }: Span): string {
  return text
    .slice(start, Math.min(end, start + 1000))
    .replace(/^[/*#!\s]+?(?=#nosec|[^/*#!\s])|\*\/$/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

function lineOf({ text }: Source, offset: number): string {
  const start = Math.max(text.lastIndexOf('\n', offset) + 1, offset - 200);
  const [line = ''] = text.slice(start, offset + 200).split('\n');
  return line.trim();
}
