import { stripVTControlCharacters } from 'node:util';

// Nothing here uses Intl, which takes as long to start as Node itself.

/** Text from a person or an agent, without what could drive a terminal or reorder what it shows. */
export function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** With LF line ends and no BOM. */
export function withPlainLineEnds(text: string): string {
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

export function oneLine(text: string, maxLength = Number.POSITIVE_INFINITY): string {
  const line = plain(text).replace(/\s+/g, ' ').trim();
  return line.length > maxLength ? `${line.slice(0, maxLength - 1)}…` : line;
}

export function indent(text: string, prefix: string): string {
  return text.replace(/^(?=.)/gm, prefix);
}

/** A Markdown code block that the text cannot close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export function shellWord(text: string): string {
  return /^[\p{L}\p{N}_./:=@+-]+$/u.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  if (minutes >= 48 * 60) return `${Math.floor(minutes / 1440)}d ${Math.floor(minutes / 60) % 24}h`;
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** Such as `2030-01-31 07:00:00`, in this machine's time zone. */
export function localTime(time: number | string): string {
  const date = new Date(time);
  const day = [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((part) => String(part).padStart(2, '0'));
  return `${day.join('-')} ${date.toTimeString().slice(0, 8)}`;
}

export function withCommas(whole: number): string {
  return String(whole).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Such as "a, b or c". */
export function either(choices: string[]): string {
  return [choices.slice(0, -1).join(', '), choices.at(-1)].filter(Boolean).join(' or ');
}

/** Such as `UTC+09:00`: this machine's time zone, for a reader who may be in another. */
export function zoneAt(time: number | string): string {
  const offset = /[+-]\d{4}/.exec(new Date(time).toTimeString())?.[0] ?? '+0000';
  return offset === '+0000' ? 'UTC' : `UTC${offset.slice(0, 3)}:${offset.slice(3)}`;
}

/** Such as `2030-01-31 07:00 UTC+09:00`. */
export function zonedTime(time: number | string): string {
  return `${localTime(time).slice(0, -3)} ${zoneAt(time)}`;
}
