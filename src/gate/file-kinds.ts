import type { GateConfig } from '../config/config.js';
import { globMatcher } from '../config/patterns.js';
import type { ChangedFile } from '../git/diff.js';

export interface FileKinds {
  /** A test, or a helper or fixture of one. */
  isTest(path: string): boolean;
  /** By its path, or by a header that it already had. A header that a change adds proves nothing. */
  isGenerated(file: Pick<ChangedFile, 'path' | 'oldPath' | 'before'>): boolean;
}

const TEST_FOLDER =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|__mocks__|e2e|testdata|fixtures?|[\w.]+\.\w*Tests?|test_?(?:utils?|helpers?))\//;
const TEST_NAME =
  /[._](test|spec|cy)\.[cm]?[jt]sx?$|_test\.(go|py|rb)$|_spec\.rb$|(^|\/)(test_[^/]*\.(py|rb)|tests?\.(py|rs|[cm]?[jt]s))$|(?:Tests?|IT|Spec)\.(java|kt|cs|php)$/;
/** What runners load by its name, and golden files. */
const TEST_SUPPORT =
  /(^|\/)(conftest\.py|(site|user)customize\.py|setup-?[tT]ests?\.\w+|(jest|vitest|tests?)[.-]setup\.\w+)$|\.(snap|golden|ambr)$/;
const FIXTURE_FOLDER = /(^|\/)(testdata|(__)?fixtures?(__)?|__snapshots__)\//;
const GENERATED = [
  /(^|\/)(vendor|node_modules|third_party|__generated__|\.yarn)\/|^dist\//,
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.lockb?)$/,
  /(\.min\.(js|css)|\.map|\.snap|\.pb\.go|_pb2(_grpc)?\.pyi?|_templ\.go|[._]gen\.(go|ts)|\.generated\.\w+|\.rbi)$/,
];
const GENERATED_HEADER = /Code generated .{0,200}DO NOT EDIT|@generated|auto-?generated/i;
const SOURCE =
  /\.([cm]?[jt]sx?|vue|svelte|py|go|templ|rb|erb|rake|rs|java|kt|swift|c|cc|cpp|h|cs|php|exs?|scala|sh|sql)$/;

export function fileKinds({ testGlobs, generatedGlobs }: GateConfig): FileKinds {
  const [isStatedTest, isStatedGenerated] = [globMatcher(testGlobs), globMatcher(generatedGlobs)];
  return {
    isTest: (path: string): boolean =>
      [TEST_FOLDER, TEST_NAME, TEST_SUPPORT].some((pattern) => pattern.test(path)) || isStatedTest(path),
    isGenerated: ({ oldPath, path, before }): boolean =>
      [oldPath, path].every((each) => isStatedGenerated(each) || GENERATED.some((pattern) => pattern.test(each))) ||
      (before !== null && hasGeneratedHeader(before.text)),
  };
}

export function hasGeneratedHeader(text: string): boolean {
  return GENERATED_HEADER.test(text.slice(0, 400));
}

/** The name by which test runners find a file without being told. */
export function hasTestName(path: string): boolean {
  return TEST_NAME.test(path);
}

/** Input for tests, which is not itself run. */
export function isFixture(path: string): boolean {
  return FIXTURE_FOLDER.test(path);
}

export function isSource(path: string): boolean {
  return SOURCE.test(path);
}
