// To prepare a git package, npm runs `npm install` in a temporary clone. Under `npm install -g git+URL` that inner npm
// inherits `--global`, so it means `npm install -g .`: it throws away the folder that the outer npm is filling, and links
// the clone there, which is soon deleted. This puts the folder back. It is JavaScript, since it runs before the build.
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const { name, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const { npm_config_global, npm_config_global_prefix = '', npm_execpath, _PACOTE_NO_PREPARE_ } = process.env;
const installed = join(npm_config_global_prefix, 'lib/node_modules', name);

// Only the inner npm has this variable. The link that `npm link` makes to a checkout is meant.
const isInnerGlobalInstall = npm_config_global === 'true' && Boolean(_PACOTE_NO_PREPARE_);

if (isInnerGlobalInstall && existsSync(installed) && realpathSync(installed) === realpathSync('.')) {
  unlinkSync(installed);
  mkdirSync(installed, { recursive: true });
  restoreDependencies();
}

/**
 * The outer npm may still be unpacking them, so those that were thrown away may lack files. A whole set is installed
 * apart and copied over. The outer npm then adds the package itself, links the commands and runs any install scripts.
 */
function restoreDependencies() {
  const apart = mkdtempSync(join(tmpdir(), `${name}-`));
  try {
    writeFileSync(join(apart, 'package.json'), JSON.stringify({ dependencies }));
    const flags = [
      '--global=false',
      '--prefix',
      apart,
      '--ignore-scripts',
      '--no-bin-links',
      '--no-audit',
      '--no-fund',
    ];
    execFileSync(process.execPath, [npm_execpath, 'install', ...flags], { cwd: apart, stdio: 'inherit' });
    cpSync(join(apart, 'node_modules'), join(installed, 'node_modules'), { recursive: true });
  } finally {
    rmSync(apart, { recursive: true, force: true });
  }
}
