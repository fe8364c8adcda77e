import { cpSync } from 'node:fs';
import { defineConfig } from 'rolldown';
import license from 'rollup-plugin-license';

// Its package would bring 45 MB of native code to every install.
for (const file of ['tree-sitter-kotlin.wasm', 'LICENSE'])
  cpSync(`node_modules/@tree-sitter-grammars/tree-sitter-kotlin/${file}`, `dist/grammars/${file}`);

// Replaces the compiled `pilot` command with a bundle, because Node 20 takes a second to load its modules one by one.
export default defineConfig({
  input: { 'cli/main': 'src/cli/main.ts' },
  platform: 'node',
  preserveEntrySignatures: false,
  // These load native code or files of their own.
  external: ['dockerode', '@kubernetes/client-node'],
  // jsonc-parser's `main` hides its imports from a bundler.
  resolve: { mainFields: ['module', 'main'] },
  plugins: [license({ thirdParty: { output: 'dist/bundled-licenses.txt' } })],
  // As deep as support/shipped.js, which finds the package's root from its own place.
  output: {
    dir: 'dist',
    chunkFileNames: 'bundle/[name]-[hash].js',
    comments: false,
    // Every command that reads a run needs most of these, and one file loads sooner than twenty.
    codeSplitting: {
      groups: [{ name: 'core', test: /src[\\/]core[\\/](state|policy)[\\/]/, includeDependenciesRecursively: false }],
    },
  },
});
