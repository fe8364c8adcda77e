import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const PASSED = new Set([
  ...['LANG', 'LANGUAGE', 'TZ', 'TMPDIR', 'TERM', 'COLORTERM', 'USER', 'LOGNAME'],
  ...['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO'],
  ...['JAVA_HOME', 'GOROOT', 'DOTNET_ROOT', 'ANDROID_HOME', 'DEVELOPER_DIR', 'SDKROOT', 'ASDF_DIR'],
  ...['RUSTUP_TOOLCHAIN', 'PYENV_VERSION', 'RBENV_VERSION', 'NODENV_VERSION'],
]);

/** Version managers look under HOME unless told otherwise, and a sandbox's HOME is not the person's. */
const TOOLCHAIN_HOMES: Record<string, string> = {
  RUSTUP_HOME: '.rustup',
  PYENV_ROOT: '.pyenv',
  RBENV_ROOT: '.rbenv',
  NODENV_ROOT: '.nodenv',
  NVM_DIR: '.nvm',
  VOLTA_HOME: '.volta',
  SDKMAN_DIR: '.sdkman',
  ASDF_DATA_DIR: '.asdf',
  MISE_DATA_DIR: '.local/share/mise',
};

/** The part of the person's environment that toolchains need and that holds no secret. */
export function hostEnvironment(env: NodeJS.ProcessEnv, firstOnPath: readonly string[]): Record<string, string> {
  const allowed: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value !== undefined && (PASSED.has(name) || name.startsWith('LC_'))) allowed[name] = value;
  }
  for (const [name, folder] of Object.entries(TOOLCHAIN_HOMES)) {
    const usual = env.HOME === undefined ? undefined : join(env.HOME, folder);
    const value = env[name] ?? (usual !== undefined && existsSync(usual) ? usual : undefined);
    if (value !== undefined) allowed[name] = value;
  }
  const path = [...firstOnPath, env.PATH ?? '/usr/local/bin:/usr/bin:/bin'].join(delimiter);
  return { ...allowed, PATH: path, PILOT_PATH: path, PILOT_NODE: process.execPath };
}
