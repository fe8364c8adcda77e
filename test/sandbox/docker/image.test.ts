import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it, onTestFinished } from 'vitest';
import { engineAddresses } from '../../../src/sandbox/docker/endpoint.js';
import { connectionOptions, connectToEngine } from '../../../src/sandbox/docker/engine.js';
import { EngineUnavailable, ImageUnavailable } from '../../../src/sandbox/docker/errors.js';
import { pulledImage } from '../../../src/sandbox/docker/project-image.js';
import { sshArguments } from '../../../src/sandbox/docker/ssh.js';
import { digest } from '../../../src/support/digest.js';
import { describeWithEngine, dockerRuntime, sandboxSpec, sh, testEngine, testImage } from '../../support/sandboxes.js';
import { scratchDir, writeFiles } from '../../support/scratch.js';
import { itInSoak } from '../../support/soak.js';

describe('finding an engine', () => {
  it('tries DOCKER_HOST alone when it is set, and the usual sockets when not', () => {
    expect(engineAddresses({ DOCKER_HOST: 'unix:///a.sock', HOME: '/me' })).toEqual(['unix:///a.sock']);
    expect(engineAddresses({ HOME: '/me', XDG_RUNTIME_DIR: '/run/me' })).toEqual(
      expect.arrayContaining([
        'unix:///var/run/docker.sock',
        'unix:///me/.docker/run/docker.sock',
        'unix:///run/me/docker.sock',
      ]),
    );
  });

  it('reads each kind of address', () => {
    const optionsFor = (address: string) => connectionOptions({ address, tls: null }, {});
    expect(optionsFor('box.test:1234')).toEqual({ host: 'box.test', port: '1234' });
    expect(sshArguments(new URL('ssh://me@box.test:22/run/d.sock')).join(' ')).toMatch(
      / -l me -p 22 -- box.test docker --host unix:\/\/\/run\/d.sock system dial-stdio$/,
    );
    expect(() => optionsFor('ssh://me:secret@box.test')).toThrow('not a password');
    expect(() => optionsFor('ssh://box.test/a;b')).toThrow('a shell would read');
    expect(() => optionsFor('ftp://box.test')).toThrow('unix://');
  });

  it('names the address at which nothing answers', async () => {
    const DOCKER_HOST = `unix://${scratchDir()}/none.sock`;
    const error = await connectToEngine({ DOCKER_HOST }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(EngineUnavailable);
    expect(error.message).toContain(DOCKER_HOST);
  });
});

describe('pulling an image', () => {
  /** A stand-in engine, since tests never pull. */
  async function engineThatReports(reports: object[]) {
    let pulled = false;
    const server = createServer((request, response) => {
      if (request.url?.startsWith('/images/create')) {
        pulled = true;
        response.end(reports.map((report) => `${JSON.stringify(report)}\r\n`).join(''));
      } else response.writeHead(pulled || request.url === '/_ping' ? 200 : 404).end('{"Id":"sha256:1"}');
    });
    const socket = join(scratchDir(), 'engine.sock');
    await once(server.listen(socket), 'listening');
    onTestFinished(() => void server.close());
    return connectToEngine({ DOCKER_HOST: `unix://${socket}` });
  }

  it('tells of each finished layer', async () => {
    const docker = await engineThatReports([
      { id: 'a1', status: 'Downloading' },
      { id: 'a1', status: 'Pull complete' },
    ]);
    const progress: string[] = [];
    expect(await pulledImage(docker, 'shop:1', (line) => progress.push(line))).toEqual({ Id: 'sha256:1' });
    expect(progress).toEqual(['Pulling shop:1', 'Layer a1: Pull complete']);
  });

  it('passes on the reason for a failure', async () => {
    const error = await pulledImage(await engineThatReports([{ error: 'denied' }]), 'shop:1').catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ImageUnavailable);
    expect(error.message).toBe('Could not pull the image shop:1: denied');
  });
});

describeWithEngine('a project’s Dockerfile', () => {
  async function project(instructions: string, tracked: Record<string, string> = {}) {
    const repoRoot = scratchDir();
    const mark = `pilot-test=${digest(repoRoot)}`;
    writeFiles(repoRoot, tracked);
    await execa('git', ['init', '-q'], { cwd: repoRoot });
    await execa('git', ['add', '.'], { cwd: repoRoot });
    writeFiles(repoRoot, { 'ci/Dockerfile': `FROM ${testImage}\nLABEL ${mark}\n${instructions}\n`, '.env': 'hush' });
    onTestFinished(async () => {
      const docker = await testEngine();
      // Removing an image also removes the layers below it that nothing else needs.
      const leaves = () => docker.listImages({ filters: { label: [mark] } });
      for (const { Id } of (await leaves()).sort((a, b) => b.Size - a.Size))
        await docker.getImage(Id).remove({ force: true });
    });
    return { repoRoot, tools: [], config: { dockerfile: 'ci/Dockerfile' } };
  }

  itInSoak(
    'is built once from tracked files, gets authorities, a home and a Node for pilot alone, and has its entry point ignored',
    async () => {
      const scene = await project(
        'COPY . /context\nRUN rm -r "$(command -v node)" /etc/ssl && /usr/sbin/useradd -ou 1000 other\nENV PATH=/tools:$PATH\nENTRYPOINT ["false"]\nUSER root',
        { 'kept.txt': '', 'big/data': '', '.dockerignore': 'big\nci\n' },
      );
      const sandbox = await (await dockerRuntime(scene)).open(sandboxSpec());
      expect((await sh(sandbox, 'cd /context; find . -type f | sort; id -u')).stdout).toBe(
        './.dockerignore\n./kept.txt\n1000\n',
      );
      expect((await sh(sandbox, 'node --version')).code).toBe(127);
      expect((await sh(sandbox, 'grep -c BEGIN /etc/ssl/certs/ca-certificates.crt')).stdout).toMatch(/^\d{3}\n$/);
      expect((await sh(sandbox, 'getent passwd 1000 | cut -d: -f6')).stdout).toBe('/pilot/home\n');
      expect((await sh(sandbox, 'bash -lc "printenv PATH"')).stdout).toContain(':/tools:');

      const progress: string[] = [];
      await dockerRuntime({ ...scene, onProgress: (line) => progress.push(line) });
      expect(progress).toEqual([]);
    },
  );

  it.each([
    ['has no git', 'RUN rm "$(command -v git)"'],
    ['cannot run sh', 'RUN rm /bin/sh'],
    ['the compiler is missing', 'RUN printf "the %s is missing" compiler; false'],
  ])('is refused with "%s"', async (words, instructions) => {
    const error = await dockerRuntime(await project(instructions)).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ImageUnavailable);
    expect(error.message).toContain(words);
  });
});
