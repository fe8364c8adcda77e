/** A test runner or linter, and where its settings lie. */
interface Tool {
  name: string;
  /** Found in a command that runs it. */
  called: RegExp;
  /** Matches the paths of files that are all its settings. */
  files?: RegExp;
  /** Its key in package.json. */
  packageKey?: string;
  /** Matches its section's name in pyproject.toml, setup.cfg or tox.ini. */
  section?: RegExp;
}

const file = (names: string): RegExp => new RegExp(`(^|/)(${names})$`);
const JS = '[cm]?[jt]s|json';

export const TOOLS: Tool[] = [
  { name: 'npm', called: /\b(npm|pnpm|yarn)\b/, files: file(String.raw`\.npmrc`) },
  { name: 'bun', called: /\bbun\b/, files: file(String.raw`bunfig\.toml`) },
  {
    name: 'jest',
    called: /jest|react-scripts/,
    files: file(String.raw`jest\.(config|setup)\.(${JS})`),
    packageKey: 'jest',
  },
  {
    name: 'vitest',
    called: /vitest/,
    files: file(String.raw`vitest\.(config|workspace|setup)\.(${JS})|vite\.config\.(${JS})`),
  },
  { name: 'mocha', called: /mocha/, files: file(String.raw`\.mocharc\.\w+`), packageKey: 'mocha' },
  { name: 'ava', called: /\bava\b/, files: file(String.raw`ava\.config\.(${JS})`), packageKey: 'ava' },
  { name: 'playwright', called: /playwright|cypress/, files: file(String.raw`(playwright|cypress)\.config\.(${JS})`) },
  { name: 'c8', called: /\bc8\b/, files: file(String.raw`\.c8rc(\.json)?`), packageKey: 'c8' },
  { name: 'nyc', called: /\bnyc\b/, files: file(String.raw`\.nycrc(\.\w+)?`), packageKey: 'nyc' },
  {
    name: 'eslint',
    called: /eslint|next lint/,
    files: file(String.raw`\.eslintrc(\.\w+)?|eslint\.config\.(${JS})|\.eslintignore`),
    packageKey: 'eslintConfig',
  },
  { name: 'biome', called: /biome/, files: file(String.raw`biome\.jsonc?`) },
  { name: 'oxlint', called: /oxlint/, files: file(String.raw`\.oxlintrc\.json`) },
  { name: 'prettier', called: /prettier/, files: file(String.raw`\.prettierignore`) },
  { name: 'tsc', called: /\b(tsc|tsgo|vue-tsc)\b/, files: file(String.raw`tsconfig(\.[\w-]+)?\.json`) },
  { name: 'turbo', called: /\bturbo\b/, files: file(String.raw`turbo\.json`) },
  { name: 'pytest', called: /pytest/, files: file(String.raw`\.?pytest\.(ini|toml)`), section: /^(tool[.:])?pytest/ },
  { name: 'ruff', called: /\bruff\b/, files: file(String.raw`\.?ruff\.toml`), section: /^tool\.ruff/ },
  { name: 'flake8', called: /flake8/, files: file(String.raw`\.flake8`), section: /^flake8/ },
  { name: 'pylint', called: /pylint/, files: file(String.raw`\.?pylintrc`), section: /^(tool\.)?pylint/ },
  { name: 'mypy', called: /mypy/, files: file(String.raw`\.?mypy\.ini`), section: /^(tool\.)?mypy/ },
  {
    name: 'pyright',
    called: /pyright/,
    files: file(String.raw`pyrightconfig\.json`),
    section: /^tool\.(based)?pyright/,
  },
  { name: 'coverage', called: /coverage|pytest/, files: file(String.raw`\.coveragerc`), section: /^(tool\.)?coverage/ },
  { name: 'tox', called: /\b(tox|nox)\b/, files: file(String.raw`noxfile\.py`), section: /^(testenv|tox|tool\.tox)/ },
  { name: 'golangci-lint', called: /golangci/, files: file(String.raw`\.golangci\.\w+`) },
  { name: 'staticcheck', called: /staticcheck/, files: file(String.raw`staticcheck\.conf`) },
  { name: 'rspec', called: /rspec/, files: file(String.raw`\.rspec(-local)?`) },
  { name: 'rubocop', called: /rubocop|standardrb/, files: file(String.raw`\.(rubocop|standard)(_todo)?\.yml`) },
  { name: 'rake', called: /\brake\b/, files: file('Rakefile') },
  {
    name: 'cargo',
    called: /\bcargo\b/,
    files: file(String.raw`\.?clippy\.toml|\.cargo/config(\.toml)?|\.config/nextest\.toml`),
  },
  { name: 'just', called: /\bjust\b/, files: file(String.raw`\.?[Jj]ustfile`) },
  { name: 'task', called: /(^|[;&|] *)task /m, files: file(String.raw`Taskfile\.ya?ml`) },
];

/** Commands whose insides pilot does not read. Behind one, any tool may be called. */
export const OPAQUE_RUNNER = /\b(rake|tox|nox|just|mise|nx|hatch|poe|pre-commit|lefthook)\b|(^|[;&|] *)task /m;
