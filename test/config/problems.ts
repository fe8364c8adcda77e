import { InputError } from '../../src/support/errors.js';

/** The problems that a reader reports. None when it accepts its input. */
export function problemsOf(read: () => unknown) {
  try {
    read();
    return [];
  } catch (error) {
    if (error instanceof InputError) return error.problems;
    throw error;
  }
}
