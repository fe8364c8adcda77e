export default {
  mutate: ['src/core/**/*.ts'],
  thresholds: { high: 90, low: 85, break: 85 },
  testRunner: 'vitest',
  vitest: { configFile: 'vitest.mutate.config.ts' },
  coverageAnalysis: 'perTest',
  // A timeout counts as a kill, so a busy machine must not cause one.
  timeoutMS: 60_000,
  // Stryker would rewrite tsconfig.json through TypeScript's JS API, which version 7 lacks. No such file exists.
  tsconfigFile: 'none',
  disableTypeChecks: false,
  ignorePatterns: ['/.cache', '/dist'],
  tempDirName: '.cache/stryker',
  reporters: ['progress', 'clear-text', 'html', 'json'],
  clearTextReporter: { reportMutants: false, reportTests: false },
  htmlReporter: { fileName: '.cache/mutation/index.html' },
  jsonReporter: { fileName: '.cache/mutation/mutation.json' },
};
