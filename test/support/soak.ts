import { it } from 'vitest';

const never = Object.assign(() => {}, { each: () => () => {} });

/** For a whole run that adds little to quicker tests. Only `make soak` has it, so that CI stays short. */
export const itInSoak = process.env.PILOT_TEST_SOAK ? it : never;
