import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Files } from '../../src/init/files.js';
import { findRegistries } from '../../src/init/registries/find.js';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { site } from '../support/site.js';

/** What `command` needs, on a machine whose only programs are these scripts. */
function accessFor(command: string, programs: Record<string, string>, files: Record<string, string> = {}) {
  const [root, bin] = [scratchDir(), scratchDir()];
  writeFiles(root, files);
  for (const [name, script] of Object.entries(programs))
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}`, { mode: 0o755 });
  return findRegistries([], new Files(root, Object.keys(files)), { PATH: bin }, [command]);
}

const redirectTo = (url: string) => site((_, response) => response.writeHead(302, { location: url }).end());

test("pip's index names the host of its downloads, which may send them on", async () => {
  const cdn = await site();
  const downloads = await redirectTo(`${cdn.url}/pip.whl`);
  const index = await site((_, response) => response.end(`<a href="${downloads.url}/pip-1.whl#sha256=0">pip</a>`));
  const help = `echo 'Base URL of the Python Package Index (default\n   ${index.url}/sim\n   ple). This'`;
  const { hosts, env } = await accessFor('pip install x', { python3: help });
  expect(hosts).toEqual([index.host, downloads.host, cdn.host]);
  expect(env).toEqual({ PIP_INDEX_URL: `${index.url}/simple` });
  expect([...index.seen, ...cdn.seen]).toEqual(['GET /simple/pip/', 'HEAD /pip.whl']);
});

test("Go's checksum and large-file hosts are found before a task needs them", async () => {
  const large = await site();
  const proxy = await redirectTo(`${large.url}/big.zip`);
  const go = `if [ "$2" = GOPROXY ]; then echo ${proxy.url},direct; else echo sums.test; fi`;
  expect((await accessFor('go mod download', { go })).hosts).toEqual([proxy.host, large.host, 'sums.test']);
});

test("Cargo's index names its downloads, and a mirror is handed on", async () => {
  const crates = await site();
  const index = await site((_, response) => response.end(JSON.stringify({ dl: `${crates.url}/{crate}` })));
  const cargo = (name: string) =>
    `echo 'Updating ${name} index\n  failed to download from \`${index.url}/config.json\`'`;
  expect(await accessFor('cargo fetch', { cargo: cargo('the usual') })).toMatchObject({
    hosts: [index.host, crates.host],
    setup: [],
  });
  expect((await accessFor('cargo fetch', { cargo: cargo('`ours`') })).setup).toEqual([
    expect.stringContaining(`'${index.url}/' > "$d/config.toml"`),
  ]);
});

test("Maven's mirror is handed on, and the place where a project publishes stays shut", async () => {
  const mirror = await site();
  const mvn = `echo '[ERROR] Cannot access ours (${mirror.url}/maven) in offline mode'`;
  const pom =
    '<distributionManagement><repository><url>https://publish.test</url></repository></distributionManagement>';
  const wrapper = 'distributionUrl=https\\://wrapper.test/maven.zip\r\n';
  const files = { 'pom.xml': pom, '.mvn/wrapper/maven-wrapper.properties': wrapper };
  expect(await accessFor('mvn test', { mvn }, files)).toMatchObject({
    hosts: [mirror.host, 'wrapper.test'],
    setup: [expect.stringContaining(`<url>${mirror.url}/maven</url>`)],
  });
});

test("rustup names the server of its channels, and Bundler's source its index", async () => {
  const rustup = `echo "error: could not download file from 'https://rust.test/dist/channel-rust-1.toml'" >&2; exit 1`;
  expect((await accessFor('rustup toolchain install', { rustup })).hosts).toEqual(['rust.test']);
  const gemfile = 'source "https://rubygems.test"\nsource "https://ours.test" do\nend\n';
  expect((await accessFor('bundle install', {}, { Gemfile: gemfile })).hosts).toEqual([
    'rubygems.test',
    'ours.test',
    'index.rubygems.test',
  ]);
});

test("a repository's files neither steer a question, nor send pilot to a private address", async () => {
  const [registry, inside] = [await site(), await site()];
  const npm = `if [ -e .npmrc ]; then echo https://steered.test; else echo ${registry.url}; fi`;
  const files = {
    '.npmrc': 'registry = https://own.test/\n//publish.test/npm/:_authToken=x\n',
    'composer.lock': `{"dist": {"url": "${inside.url}/a.zip"}}`,
  };
  const { hosts, env, withLogin } = await accessFor('npm ci && composer install', { npm }, files);
  expect(hosts).toEqual([registry.host, 'own.test', inside.host]);
  expect(env).toEqual({});
  expect(withLogin).toEqual(['publish.test']);
  expect(inside.seen).toEqual([]);
});
