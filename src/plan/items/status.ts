import type { Field } from '../fields/labels.js';
import type { LeftOutReason } from '../plan.js';
import type { Notes } from '../problems/notes.js';

export type Status = 'open' | 'done' | LeftOutReason;

const WORDS: Record<Status, string> = {
  open: 'open|pending|to[ _-]?do|not[ _-]started|in[ _-]progress|wip|planned|ready|未着手|進行中',
  done: 'done|completed?|finished|implemented|shipped|merged|完了|済み?|已完成',
  cancelled:
    "cancell?ed|skip(?:ped)?|dropped|abandoned|obsolete|superseded|descoped|won['’]?t[ _-]?(?:do|fix)|not needed|out of scope|n/a|中止|不要|已取消",
  deferred: 'deferred|postponed|on[ _-]hold|保留|延期',
};
const STATUSES = ['open', 'done', 'cancelled', 'deferred'] as const;
const ANY_WORD = Object.values(WORDS).join('|');
const WHOLE = STATUSES.map((status) => [status, new RegExp(`^(?:${WORDS[status]})$`, 'i')] as const);

const CHECK = '[✅✔✓☑]\\uFE0F?';
/** A date, or a reason after a separator. */
const REMARK = String.raw`(?:\s*[:：,;—–]\s*[^)\]]{0,200}|\s-\s[^)\]]{0,200}|\s(?:on |in )?[\d#v][\w./-]*)?`;
const TAGS = [
  String.raw`[(\[（【](?:${CHECK} ?)?(${ANY_WORD})${REMARK}(?: ?${CHECK})?[)\]）】][ .✅]*$`,
  String.raw`(?:^|[\d:.] )[(\[（【](${ANY_WORD})[)\]）】]`,
  String.raw`(?:\s[—–-]|[—–✅✔✓☑❌⏭⏸]\uFE0F?) ?(${ANY_WORD})(?: \(?\d[\d./-]*\)?)?[ .!✅]*$`,
].map((source) => new RegExp(source, 'i'));
/** In capitals only, since "Skip: blank lines" is a title. */
const PREFIX = /^(?:[A-Za-z]* ?\d[\w.-]* ?[:.)—–-]? ?)?([A-Z' ]{3,14}?) ?[:：]/;
/** In "Step 5 - Complete" the word is the whole title. */
const ONLY_A_WORD = /^[a-z]* ?\d[\w.]* ?[—–-] ?[a-z]+$/i;
/** At either end, or straight after the number. After "a" or "with" it is what the task is about. */
const CHECKED = new RegExp(
  String.raw`^(?:[a-z]* ?\d[\w.-]* ?[:.)—–-]? ?)?${CHECK}|(?<!\b(?:an?|the|with|to|as|of|or|and|show|use|add) )${CHECK}(?: \(?\d[\d./-]*\)?)?$`,
  'i',
);
const HINT = /[✅✔✓☑❌✗🚫⛔]|\b(?:DONE|COMPLETED?|CANCELL?ED|SKIPPED|DEFERRED|OBSOLETE)\b/u;
/** Each of the patterns above needs one of these, or a word in capitals. Most titles have none. */
const ANY_SIGN = /[([（【—–✅✔✓☑❌⏭⏸✗🚫⛔]|\s-|[A-Z]{2}/u;
const HEDGE = /\b(?:partial(?:ly)?|partly|mostly|almost|half|except|not yet|but)\b|\d ?%/i;
const STRUCK = /^(?:[\w.#-]{1,12}(?: [\d.]+)?[:.)]? )?(?:\[\w+\] )*~~[^~]+~~\s*(?:$|[(（[:—–✅❌-])/;

const PERSON =
  '(?:manual|human|人間|手動)(?:[ _-](?:only|step|task|action|required))?|(?:user|owner)[ _-]action(?: required)?|(?:needs|requires)[ _-](?:a )?human';
const PERSON_TAG = new RegExp(
  String.raw`[[【](?:${PERSON})[\]】](?!\()|^(?:\S*\d\S* )?(?:${PERSON}) ?[:：]|👤|@human\b`,
  'i',
);
const PERSON_REMARK = new RegExp(String.raw`[(（](?:${PERSON})[)）]|\[(?:user|owner|operator|me)\](?!\()`, 'i');

/** Null for a word that says none of them, such as `review` or `blocked`. */
export function statusWord(word: string): Status | null {
  return WHOLE.find(([, pattern]) => pattern.test(word.trim()))?.[0] ?? null;
}

/** What a title says of its own state, as in `Rename it ✅` or `Rename it (cancelled)`. Null when it says nothing. */
export function statusIn(title: string): Status | 'unclear' | null {
  const text = wordsOf(title);
  if (!ANY_SIGN.test(text) && !title.includes('~')) return null;
  const word = TAGS.map((tag) => tag.exec(text)?.[1]).find(Boolean) ?? PREFIX.exec(text)?.[1];
  const status = (word && statusWord(word)) || (CHECKED.test(text) ? 'done' : null);
  if (status === 'done' && (HEDGE.test(text) || ONLY_A_WORD.test(text))) return 'unclear';
  if (status !== null) return status;
  if (isStruck(title)) return 'cancelled';
  return HINT.test(text) || text.startsWith('~~') ? 'unclear' : null;
}

export function isStruck(title: string): boolean {
  return STRUCK.test(title.replaceAll('**', '').trim());
}

export function isForPerson(title: string): boolean {
  const words = wordsOf(title);
  return PERSON_TAG.test(words) || PERSON_REMARK.test(words);
}

/** A tag such as `[MANUAL]` counts as an Assignee line. */
export function personFields(title: string, line: number, notes?: Notes): Field[] {
  if (!isForPerson(title)) return [];
  const remark = PERSON_TAG.test(wordsOf(title)) ? undefined : PERSON_REMARK.exec(title)?.[0];
  if (remark !== undefined && !/[A-Z]{4}|human|action/.test(remark))
    notes?.warn(line, `"${remark}" is taken to mean that a person does this.`, 'Reword it if an agent should.');
  return [{ name: 'assignee', value: 'human', line }];
}

/** Code says nothing of the task's state. Tags stand at the ends, so the middle of a long text is passed over. */
function wordsOf(title: string): string {
  const ends = title.length > 600 ? `${title.slice(0, 300)} … ${title.slice(-300)}` : title;
  return ends
    .replace(/`[^`]*`/g, 'code')
    .replace(/\*+|__/g, '')
    .trim();
}
