import { InputError, PilotError } from '../../support/errors.js';

export interface Diagnosis {
  name: string;
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  detail: string;
  cure: string | null;
}

/** What the doctor has found so far. One failure does not end the visit, so that one round of mending is enough. */
export class CheckList {
  readonly diagnoses: Diagnosis[] = [];

  note(name: string, status: Diagnosis['status'], detail: string, cure: string | null = null): void {
    this.diagnoses.push({ name, status, detail, cure });
  }

  /** Notes the fault that `work` ends in, if any, and then returns undefined. */
  async attempt<T>(name: string, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof InputError) this.note(name, 'failed', error.message, 'Mend each of these.');
      else if (error instanceof PilotError) this.note(name, 'failed', error.message, error.cure);
      else throw error;
      return undefined;
    }
  }

  /** `work` says what it has seen to hold, or throws. */
  async check(name: string, work: () => Promise<string>): Promise<boolean> {
    const detail = await this.attempt(name, work);
    if (detail !== undefined) this.note(name, 'ok', detail);
    return detail !== undefined;
  }
}
