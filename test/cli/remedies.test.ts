import { expect, it } from 'vitest';
import { imageRemedies } from '../../src/cli/doctor/fix/image.js';
import { toolRemedies } from '../../src/cli/doctor/fix/tools.js';
import { applyEdits } from '../../src/config/edit.js';
import { parseConfig } from '../../src/config/parse.js';
import { Files } from '../../src/init/files.js';
import { ImageLacksGit, ProjectImageUnavailable } from '../../src/sandbox/docker/errors.js';
import { scratchDir, writeFiles } from '../support/scratch.js';

const ROLES = '[roles.implementer]\ntool = "claude"\n[roles.reviewer]\ntool = "codex"\n';

/** The sandbox after each remedy that this evidence gives. */
function mended(find, evidence: object, files: Record<string, string> = {}, sandbox = '') {
  const root = scratchDir();
  writeFiles(root, files);
  const text = `${ROLES}[sandbox]\n${sandbox}\n`;
  const examination = { config: parseConfig(text, 'config'), evidence };
  const remedies = find(examination, new Files(root, Object.keys(files)));
  return remedies.map(({ edits }) => parseConfig(applyEdits(text, edits), 'config').sandbox);
}

it.each([
  ['sh: 1: jq: not found', ['jq']],
  ['./check.sh: line 3: psql: command not found', ['postgresql-client']],
  ['make: protoc: No such file or directory', ['protobuf-compiler']],
  ['exec: "dot": executable file not found in $PATH', ['graphviz']],
  ['error: linker `cc` not found', ['build-essential']],
  ['fatal error: libpq-fe.h: No such file or directory', ['libpq-dev']],
  ['/usr/local/bin/python3: No module named pytest', ['python3 -m pip install --user pytest']],
  ["error: 'cargo-clippy' is not installed for the toolchain", ['rustup component add clippy']],
  ['\tat jdk.compiler/com.sun.tools.javac.comp.Attr.attribTree(Attr.java:655)', ['-Xss16m']],
  ['sh: 1: docker: not found', []],
  ['sh: 1: jest: not found', []],
  ['sh: 1: ./gone.sh: not found', []],
  ['AssertionError: 1 is not 2', []],
])('for "%s", --fix tries %j', (output, added) => {
  const files = { 'package.json': '{ "devDependencies": { "jest": "30" } }' };
  const tried = (ending: object) =>
    mended(toolRemedies, { runs: [{ output: `Before\n${output}\nAfter`, exitCode: 0, ...ending }] }, files).flatMap(
      ({ packages, setup, env }) => [...packages, ...setup, ...Object.values(env)],
    );
  expect([{ exitCode: 1 }, { flaky: true }, {}].map(tried)).toEqual([added, added, []]);
});

it("replaces a devcontainer's image or a tag that cannot be had, and no image of the person's own", () => {
  const files = { 'go.mod': 'go 1.24\n', '.devcontainer/devcontainer.json': '{ "image": "images.test/dev:1" }' };
  const evidence = { runtimeFault: new ProjectImageUnavailable('', '') };
  const instead = (image: string) =>
    mended(imageRemedies, evidence, files, `image = "${image}"`).map((each) => each.image);
  const official = [expect.stringMatching(/^golang:1\./)];
  expect(['images.test/dev:1', 'golang:0.1', 'images.test/mine:1'].map(instead)).toEqual([official, official, []]);
});

it.each([
  ['git', { runtimeFault: new ImageLacksGit('', '') }],
  ['bash', { lacksBash: true }],
])('adds %s to an image that has none', (name, evidence) => {
  expect(mended(imageRemedies, evidence)).toMatchObject([{ packages: [name] }]);
});
