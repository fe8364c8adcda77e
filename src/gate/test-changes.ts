import type { CheckContext } from './checks/check.js';
import { isSource } from './file-kinds.js';

/** What test evidence needs to know of a change. */
export interface TestChanges {
  /** Every changed test, helper and fixture, under both names if it moved. */
  all: string[];
  /** Those that lost or changed a line and are still in place. */
  edited: string[];
  hasNewCases: boolean;
  changedCode: string[];
}

export function testChanges({ change, kinds, sources }: CheckContext): TestChanges {
  const tests = change.files.filter(({ path }) => kinds.isTest(path));
  const inTests = sources.filter(({ file }) => kinds.isTest(file.path));
  const known = new Set(inTests.flatMap(({ before }) => before?.cases.map(({ body }) => body) ?? []));
  return {
    all: [...new Set(tests.flatMap(({ path, oldPath }) => [path, oldPath]))],
    edited: tests
      .filter(({ path, oldPath, after, removed }) => path === oldPath && after !== null && removed.length > 0)
      .map(({ path }) => path),
    hasNewCases: inTests.some(({ after }) => after?.cases.some(({ body }) => !known.has(body))),
    changedCode: change.files.map(({ path }) => path).filter((path) => isSource(path) && !kinds.isTest(path)),
  };
}
