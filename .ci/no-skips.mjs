// Reads vitest's JSON results, and fails unless every test ran and passed.
import { readFileSync } from 'node:fs';

const tests = JSON.parse(readFileSync(process.argv[2], 'utf8')).testResults.flatMap((file) => file.assertionResults);
const passed = tests.filter(({ status }) => status === 'passed');
const failed = tests.filter(({ status }) => status === 'failed');
const skipped = tests.filter(({ status }) => status !== 'passed' && status !== 'failed');

for (const { fullName } of skipped) console.log(`Skipped: ${fullName}`);
console.log(`${passed.length} passed, ${failed.length} failed, ${skipped.length} skipped`);
process.exitCode = passed.length > 0 && passed.length === tests.length ? 0 : 1;
