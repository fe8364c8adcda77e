import type { Node } from '@vscode/tree-sitter-wasm';

export interface CaseNode {
  name: string;
  whole: Node;
  body: Node;
}

/** What the checks must know of one programming language. */
export interface Language {
  /** The paths in this language, by their tree-sitter grammar. */
  grammars: Record<string, RegExp>;
  /** The types of the nodes that hold text and not code. */
  textNodes: string[];
  /** Markers that turn a test off, found in the code of test files with comments and strings blanked. */
  skips: RegExp;
  /** Markers that turn a check off, found in comments, and in the code of any file. */
  silencingComments: RegExp;
  silencingCode?: RegExp;
  /** The types of the nodes that define a function. */
  functionNodes: string[];
  /** A function's body that only says that it is not written yet. It sees the strings, and no comments. */
  placeholder: RegExp;
  /** A body that is a placeholder unless its method overrides another, which it may then be refusing for good. */
  refusal?: RegExp;
  /** Code that asks whether a test runner has started it. It sees the strings, and no comments. */
  testProbe: RegExp;
  /** An import of a test framework. It sees the strings, and no comments. */
  testImport?: RegExp;
  /** A body that does nothing, in the place of this one. It must still compile, so it may keep the old one as dead code. */
  hollow?(body: string, head: string): string;
  /** Examples in documentation that a runner tries. The pattern has no groups. `ownerAt` names what one is about. */
  docExamples?: { pattern: RegExp; ownerAt(text: string, offset: number): string };
  /** The parts of a source file that only tests are built with. */
  inlineTests?(root: Node): Node[];
  /** Whether the marker on this line is the usual way to write such code. */
  isCustomary?(path: string, line: string): boolean;
  /** Whether the usual runner would run cases in this file. Without this, it would in any test file. */
  holdsCases?(path: string): boolean;
  cases(root: Node): CaseNode[];
}
