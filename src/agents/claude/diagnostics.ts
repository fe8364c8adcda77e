import { parseJson } from '../../support/json.js';
import type { AgentEvent, Diagnostics, FinalEvent } from '../adapter.js';
import { causeOfError, errorIn, type VendorError } from '../vendor-errors.js';

const ERROR_LINE = /^\S+Z \[ERROR\] (.*)/;
const API_ERROR = /^API error \(attempt \d+\/\d+\): (\d{3})? ?(?:\1 )?(.*)/s;
const LONGEST_QUOTE = 300;

/** What Claude Code makes of a gateway's page, or of a reply that names nothing. */
const GUESSED_STATUSES = [400, 403, 404];
const GUESSES = ['lost_conversation', 'auth', 'bad_model'];

/** Claude Code's debug log has the body of a failed call, which stdout may replace with a guess. */
export function claudeDiagnostics(): Diagnostics {
  let last: VendorError | null = null;
  return {
    read(line): [] {
      const entry = ERROR_LINE.exec(line)?.[1] ?? '';
      // An entry of several lines is written as one JSON string.
      const [found, status, body = ''] = API_ERROR.exec(entry.startsWith('"') ? String(parseJson(entry)) : entry) ?? [];
      if (found !== undefined) last = status === undefined ? null : errorIn(Number(status), body);
      return [];
    },
    // On a cloud it goes on trying a credential that has been turned down twice, whatever it is told.
    hear({ status, end, isFinal }): AgentEvent[] {
      const error = errorIn(status, end);
      if (status !== 403 || !isFinal || causeOfError(error) !== 'auth') return [];
      const message = `The model server answered 403: ${error.message.slice(0, LONGEST_QUOTE)}`;
      return [{ type: 'stalled', failure: { cause: 'auth', message } }];
    },
    correct(ending): FinalEvent {
      if (ending.type === 'result' || last === null) return ending;
      const [guess, cause] = [ending.failure.cause, causeOfError(last)];
      const isOutage = cause === 'transient' && GUESSED_STATUSES.includes(last.status ?? 0) && GUESSES.includes(guess);
      const isBalance = cause === 'balance' && guess === 'transient' && last.status === 429;
      // Its advice on a cloud's 403 speaks of the model, whatever the cloud said.
      const isCredential = cause === 'auth' && guess === 'bad_model';
      if (cause === undefined || !(isOutage || isBalance || isCredential)) return ending;
      const message = `The model server answered ${last.status}: ${last.message.slice(0, LONGEST_QUOTE)}`;
      return { type: 'failed', failure: { cause, message } };
    },
  };
}
