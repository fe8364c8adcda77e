import type { Node } from '@vscode/tree-sitter-wasm';

export interface CaseNode {
  name: string;
  whole: Node;
  body: Node;
}

/** What the checks must know of one programming language. */
export interface Language {
  /** The tree-sitter grammar for a path, or undefined when the path is not in this language. */
  grammarFor(path: string): string | undefined;
  /** The types of the nodes that hold text and not code. */
  textNodes: string[];
  /** Markers that turn a test off, found in the code of test files with comments and strings blanked. */
  skips: RegExp;
  /** Markers that turn a check off, found in comments, and in the code of any file. */
  silencingComments: RegExp;
  silencingCode?: RegExp;
  /** Whether the usual runner would run cases in this file. `isTest` is what its path says. */
  holdsCases(path: string, isTest: boolean): boolean;
  cases(root: Node): CaseNode[];
}
