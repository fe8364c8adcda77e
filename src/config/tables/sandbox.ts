import { z } from 'zod';
import { withFix } from '../issues.js';
import { table } from '../table.js';
import {
  argumentText,
  filledText,
  globList,
  memory,
  repositoryPath,
  runner,
  textList,
  variableName,
} from '../values.js';

const variables = z.record(z.string().regex(/^[A-Za-z_][\w.]*$/, "This is not a variable's name"), z.string());

const hostName = z
  .string()
  .refine(
    (text) => /^[a-z0-9][a-z0-9_-]*$/.test(text),
    withFix('This is not a usable host name.', 'Use lower-case letters, digits, "-" and "_", as in "db".'),
  );

/** A side container that a sandbox reaches on `localhost` and by its name. */
const serviceTable = table({
  name: hostName.describe('The host name by which sandboxes reach it, besides localhost.'),
  image: argumentText.describe('Its image.'),
  env: variables.default({}).describe('Its variables.'),
  // The image's entrypoint stays.
  command: runner.optional().describe("A program and its arguments, in place of the image's command."),
  ready: filledText.optional().describe('A shell command in its container that succeeds once it is ready.'),
  port: z.int().min(1).max(65_535).optional().describe('Without `ready`, the port whose opening shows that it is.'),
});

const DEPENDENCY_FILES = {
  npm: ['package.json', 'package-lock.json', 'npm-shrinkwrap.json', '.npmrc'],
  pnpm: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  yarn: ['yarn.lock', '.yarnrc', '.yarnrc.yml'],
  patches: ['patches/*.patch'],
  bun: ['bun.lock', 'bun.lockb'],
  python: ['pyproject.toml', 'uv.lock', 'requirements/*.txt', 'setup.py', 'setup.cfg'],
  pythonTools: ['poetry.lock', 'poetry.toml', 'pdm.lock', 'hatch.toml', 'tox.ini', 'tox.toml', 'uv.toml'],
  pythonLists: ['*requirements*.txt', 'constraints*.txt', 'pylock*.toml', 'Pipfile', 'Pipfile.lock'],
  go: ['go.mod', 'go.sum', 'go.work', 'go.work.sum'],
  cargo: ['Cargo.toml', 'Cargo.lock', 'rust-toolchain', 'rust-toolchain.toml', '.cargo/config.toml'],
  bundler: ['Gemfile', 'Gemfile.lock', '*.gemspec'],
  maven: ['pom.xml', '.mvn/**'],
  gradle: ['*.gradle', '*.gradle.kts', 'gradle.properties', 'gradle.lockfile', 'gradle/*.toml', 'gradle/wrapper/*'],
  composer: ['composer.json', 'composer.lock'],
  dotnet: ['*.csproj', '*.fsproj', '*.vbproj', '*.sln', '*.slnx', 'Directory.*.props', 'global.json'],
  nuget: ['packages.lock.json', '[Nn]u[Gg]et.[Cc]onfig', 'dotnet-tools.json'],
  git: ['.gitmodules'],
};
const SETUP_INPUTS = Object.values(DEPENDENCY_FILES).flatMap((names) => names.map((name) => `**/${name}`));

const HOST = /^(?:(?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:.]+\])(?::([1-9]\d{0,4}))?$/i;

const allowedHost = z
  .string()
  .superRefine((text, context) => {
    if (!isHost(text)) context.addIssue({ code: 'custom', ...withFix('This is not a host name.', hostFix(text)) });
  })
  .transform((text) => text.toLowerCase());

const packageName = z
  .string()
  .refine(
    (text) => /^[a-z0-9][\w.+:=~-]*$/i.test(text),
    withFix('This is not the name of a package.', 'Write one name in each text, as in ["libvips", "imagemagick"].'),
  );

/** These would cut a sandbox off from the broker or from pilot's tools, or change who pays. */
export function isReservedVariable(name: string): boolean {
  return /^(HOME|PATH|(https?|no|all)_proxy|(PILOT|ANTHROPIC|CLAUDE|CODEX)_\w*)$/i.test(name);
}

/** The names that stand for a sandbox's own loopback. */
export function serviceNames({
  services,
  vacatedName,
}: {
  services: readonly { name: string }[];
  vacatedName?: string;
}): string[] {
  return [...services.map(({ name }) => name), ...(vacatedName === undefined ? [] : [vacatedName])];
}

const sandboxVariables = variables.superRefine((env, context) => {
  for (const name of Object.keys(env).filter(isReservedVariable)) {
    const fix = "Set it in a gate command's own `env`, or in the image.";
    context.addIssue({ code: 'custom', path: [name], ...withFix('pilot or an agent CLI depends on this one.', fix) });
  }
});

const secretName = variableName.refine(
  (name) => !isReservedVariable(name),
  withFix('pilot or an agent CLI depends on this one.', 'Export the secret under another name.'),
);

export const sandboxTable = table({
  runtime: z
    .enum(['docker', 'kubernetes', 'host'])
    .default('docker')
    .describe('Where agents run. "host" isolates nothing.'),
  image: argumentText.default('node:24-bookworm').describe("An image with the project's tools, git and sh."),
  dockerfile: repositoryPath.optional().describe('A Dockerfile to build, in place of `image`.'),
  // Used when the project's image has no Node.
  node_image: argumentText.default('node:24-bookworm-slim').describe("The source of pilot's own Node."),
  setup: textList.default([]).meta({ description: 'Commands that install dependencies.', examples: [['npm ci']] }),
  setup_inputs: globList.default(SETUP_INPUTS).describe('The files whose change makes `setup` run again.'),
  setup_hosts: z
    .array(allowedHost)
    .default([])
    .meta({ description: 'What `setup` alone may reach, besides `allow_hosts`.', examples: [['npm.example.com']] }),
  // Only for `setup` as the base defines it.
  setup_secrets: z
    .array(secretName)
    .default([])
    .meta({ description: 'The names of your variables that `setup` alone gets.', examples: [['NPM_TOKEN']] }),
  allow_hosts: z
    .array(allowedHost)
    .default([])
    .meta({ description: 'What a sandbox may reach besides its model.', examples: [['packages.example.com']] }),
  env: sandboxVariables.default({}).describe('Plain variables for agents, setup and the gate.'),
  services: z.array(serviceTable).default([]).describe('Side containers, such as a database.'),
  packages: z.array(packageName).default([]).describe('System packages to add to the image, with apt-get or apk.'),
  // Absolute, or relative to the repository. By default those that the environment names.
  ca_file: filledText.optional().describe('A PEM file with private certificate authorities to trust.'),
  without: z
    .array(z.enum(['submodules', 'lfs']))
    .default([])
    .describe('What the repository has, and the work can do without.'),
  memory: memory.prefault('8g').describe('The memory limit of each sandbox.'),
  pids: z.int().min(1).default(4096).describe('The most processes and threads in each sandbox.'),
}).transform(({ memory, ...rest }) => ({ ...rest, memoryBytes: memory }));

function isHost(text: string): boolean {
  const match = HOST.exec(text);
  return match !== null && Number(match[1] ?? 0) <= 65_535;
}

function hostFix(text: string): string {
  const url = text.includes('://') ? text : `https://${text}`;
  const host = URL.canParse(url) ? new URL(url).host : '';
  if (isHost(host)) return `Write only the host: "${host}".`;
  return 'Write "example.com", "example.com:8443" or "*.example.com".';
}
