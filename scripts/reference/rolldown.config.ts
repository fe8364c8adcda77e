import { defineConfig } from 'rolldown';

// Node 20 runs no TypeScript, so `make schema` bundles the generator first.
export default defineConfig({
  input: 'scripts/reference/write.ts',
  platform: 'node',
  // The generator reads the commands' definitions, and never loads their code.
  external: /^\.\.\/commands\//,
  // As deep as support/shipped.js, which finds the package's root from its own place.
  output: { file: '.cache/reference/write.js' },
});
