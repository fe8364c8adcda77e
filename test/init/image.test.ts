import { expect, test } from 'vitest';
import { configFor, expression, manifest, workflow } from './config-for.js';

const tested = (tool: string, versions: unknown[], run: string) =>
  workflow({
    test: {
      strategy: { matrix: { v: versions } },
      steps: [{ uses: `actions/setup-${tool}@v5`, with: { [`${tool}-version`]: expression('matrix.v') } }, run],
    },
  });

test.each([
  // Releases from before bookworm have no such tag.
  ['ruby:3.1.2', { Gemfile: '', '.ruby-version': '3.1.2' }],
  ['ruby:3.1.4-bookworm', { Gemfile: '', '.ruby-version': 'ruby-3.1.4' }],
  ['ruby:3.0', { Gemfile: 'ruby "~> 3.0.1"' }],
  ['python:3.10.4', { 'setup.py': '', '.python-version': '3.10.4' }],
  ['python:3.10-bookworm', { 'setup.py': '', '.python-version': '3.10' }],
  ['node:18.12.1', { 'package.json': '{}', '.nvmrc': '18.12.1' }],
  ['node:19', { 'package.json': '{}', '.nvmrc': '19' }],
  ['rust:1.65.0', { 'Cargo.toml': '', 'rust-toolchain': '1.65.0' }],
  ['golang:1.20-bookworm', { 'go.mod': 'go 1.20' }],
  ['maven:3-eclipse-temurin-21', { 'pom.xml': '', '.tool-versions': 'java temurin-21.0.2+13' }],
  ['maven:3-eclipse-temurin-8', { 'pom.xml': '', '.java-version': '1.8' }],
  ['maven:3-eclipse-temurin-17', { 'pom.xml': '<maven.compiler.release>14</maven.compiler.release>' }],
  // What CI tests counts where nothing is pinned.
  ['maven:3-eclipse-temurin-17', { 'pom.xml': '', ...tested('java', [8, 11, 17], 'mvn test') }],
  ['golang:1.24-bookworm', { 'go.mod': 'go 1.21', ...tested('go', ['1.23.x', '1.24.x'], 'go test') }],
  [
    'python:3.11-bookworm',
    { 'pyproject.toml': 'requires-python = ">=3.8"', ...tested('python', ['3.11', '3.15-dev'], 'pytest') },
  ],
  ['node:22-bookworm', { 'package.json': manifest(), '.nvmrc': '22', ...tested('node', [20], 'npm test') }],
  ['node:24-bookworm', { 'package.json': manifest(), ...tested('node', [12, 14], 'npm test') }],
  // A folder's pin outranks another folder's silence.
  [
    'node:22.17.0-bookworm',
    { 'package.json': manifest(), 'web/package.json': manifest({ engines: { node: '22.17.0' } }), 'web/yarn.lock': '' },
  ],
])('the image is %s (%#)', async (image, files) => {
  expect((await configFor(files)).image).toBe(image);
});

test('a folder that pins another Node gets it beside the main one', async () => {
  const { found, runs, setup } = await configFor({
    '.nvmrc': '24',
    'package.json': manifest(),
    'old/package.json': manifest({ engines: { node: '20.19.0' } }),
    'old/package-lock.json': '{}',
  });
  expect(found.image.text).toMatch(
    /^FROM node:24-bookworm\nCOPY --from=node:20.19.0-bookworm \/usr\/local \/opt\/node-20.19.0$/m,
  );
  expect(runs).toEqual(['npm test', 'export PATH=/opt/node-20.19.0/bin:$PATH && npm test']);
  expect(setup).toContain('cd old && export PATH=/opt/node-20.19.0/bin:$PATH && npm ci');
});

test('a second Ruby, which cannot be moved, is named', async () => {
  const { notes } = await configFor({ 'a/Gemfile': 'ruby "3.3.1"', 'b/Gemfile': 'ruby "3.4.1"' });
  expect(notes).toContain('a asks for ruby 3.3.1, and the image has 3.4.1.');
});

test('a Rust extension is compiled again before the Python tests', async () => {
  const { runs } = await configFor({
    'Cargo.toml': '',
    'pyproject.toml': '[build-system]\nbuild-backend = "maturin"\n[tool.pytest]',
  });
  expect(runs.slice(0, 2)).toEqual([expect.stringMatching(/pip install .*-e \.$/), 'python3 -m pytest']);
});

test("beside Python, Cargo's home belongs to the sandbox's user, and any change runs both suites", async () => {
  const { found, selected } = await configFor({ 'Cargo.toml': '', 'requirements.txt': 'pytest' });
  expect(found.image.text).toContain('COPY --from=rust:1-bookworm --chown=1000:1000 /usr/local/cargo /usr/local/cargo');
  expect(selected('src/lib.rs')).toHaveLength(2);
});
