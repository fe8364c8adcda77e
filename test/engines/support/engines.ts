import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { shippedPath } from '../../../src/support/shipped.js';
import { writeFiles } from '../../support/scratch.js';
import { engineEnv, testImage } from '../../support/test-machine.js';

/** Programs and images stay here from one run to the next. Short, because sockets lie in it. */
export const ENGINES_DIR = process.env.PILOT_ENGINES_DIR || '/var/tmp/pilot-engines';
/** The first run installs programs and builds images. */
export const SET_UP_TIME = 1_800_000;

export const ci = (script: string, args: string[], env = {}) => execa(shippedPath(`.ci/${script}`), args, { env });

/** Makes the shared test support, and every pilot that it starts, use this engine. */
export function pointTestsAt(env: Record<string, string>) {
  for (const name of Object.keys(engineEnv)) delete engineEnv[name];
  Object.assign(engineEnv, env);
}

/** A Docker engine of the tests' own, which has the test image. */
export const startDocker = (flags: string[] = []) => startEngine('engine', 'docker', flags);

/** The same, in a current version and with the containerd image store. */
export const startCurrentDocker = () => startEngine('current-docker', 'current', []);

async function startEngine(script: string, folder: string, flags: string[]) {
  const env = { PILOT_ENGINE_DIR: join(ENGINES_DIR, folder) };
  const stop = async () => void (await ci(script, ['stop'], env));
  // One that an interrupted run left would not have the flags.
  await stop().catch(() => {});
  const { stdout } = await ci(script, ['start', ...flags], env);
  const [, host = '', base = ''] = /DOCKER_HOST=(\S+) PILOT_TEST_IMAGE=(\S+)/.exec(stdout) ?? [];
  await execa('docker', ['--host', host, 'tag', base, testImage]);
  return { host, stop };
}

/** A new authority, with a certificate for a server on the loopback and the three files that a client needs. */
export async function makeCertificates(dir: string) {
  mkdirSync(dir, { recursive: true });
  const issue = (name: string, key: string, cert: string, more: string[] = []) =>
    execa(
      'openssl',
      ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', `/CN=${name}`, '-keyout', key, '-out', cert, ...more],
      { cwd: dir },
    );
  const signed = ['-CA', 'ca.pem', '-CAkey', 'ca-key.pem', '-addext', 'basicConstraints=CA:FALSE'];
  await issue('authority', 'ca-key.pem', 'ca.pem');
  await issue('engine', 'server-key.pem', 'server.pem', [...signed, '-addext', 'subjectAltName=IP:127.0.0.1']);
  await issue('person', 'key.pem', 'cert.pem', signed);
}

/** An SSH server in front of an engine. `binDir` has an `ssh` that knows only this server's keys. */
export async function startSshd(dir: string, port: number, engine: string) {
  await ci('programs', ['openssh-server']);
  const ssh = (await execa('sh', ['-c', 'command -v ssh'])).stdout;
  writeFiles(dir, {
    sshd_config: `ListenAddress 127.0.0.1:${port}\nHostKey ${dir}/host\nAuthorizedKeysFile ${dir}/person.pub
StrictModes no\nUsePAM yes\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nPidFile none
SetEnv DOCKER_HOST=${engine} HOME=${dir}\n`,
    ssh_config: `Host build\nHostKeyAlias build\nHost *\nHostName 127.0.0.1\nIdentityFile ${dir}/person\nIdentitiesOnly yes
UserKnownHostsFile ${dir}/known_hosts\nGlobalKnownHostsFile /dev/null\n`,
    // ssh finds its config through the user database, so a scratch HOME does not move it.
    'bin/ssh': `#!/bin/sh\nexec ${ssh} -F ${dir}/ssh_config "$@"\n`,
  });
  const keys = `chmod +x bin/ssh; for key in host person; do ssh-keygen -q -t ed25519 -N '' -f $key; done
    echo "build $(cat host.pub)" > known_hosts`;
  await execa('sh', ['-ec', keys], { cwd: dir });
  mkdirSync('/run/sshd', { recursive: true });
  const sshd = execa('/usr/sbin/sshd', ['-D', '-e', '-f', join(dir, 'sshd_config')], { reject: false, buffer: false });
  await new Promise((resolve, reject) => {
    sshd.stderr.on('data', (chunk) => String(chunk).includes('Server listening') && resolve(null));
    void sshd.then(({ shortMessage }) => reject(new Error(shortMessage)));
  });
  return { binDir: join(dir, 'bin'), stop: () => void sshd.kill() };
}
