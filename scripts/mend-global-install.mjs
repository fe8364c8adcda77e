// To prepare a git package, npm runs `npm install` in a temporary clone. Under `npm install -g git+URL` that inner npm
// inherits `--global`, so it means `npm install -g .`: it throws away the folder that the outer npm is about to fill, and
// links the clone there, which is soon deleted. This puts a folder back. It is JavaScript, since it runs before the build.
//
// That is safe only while the outer npm writes nothing else there, and it would be unpacking the dependencies. But npm
// unpacks a package that has `bundleDependencies` before any of them, so package.json bundles one small dependency.
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { name } = JSON.parse(readFileSync('package.json', 'utf8'));
const { npm_config_global, npm_config_global_prefix = '', _PACOTE_NO_PREPARE_ } = process.env;
const installed = join(npm_config_global_prefix, 'lib/node_modules', name);

// Only the inner npm has this variable. The link that `npm link` makes to a checkout is meant.
const isInnerGlobalInstall = npm_config_global === 'true' && Boolean(_PACOTE_NO_PREPARE_);

if (isInnerGlobalInstall && existsSync(installed) && realpathSync(installed) === realpathSync('.')) {
  unlinkSync(installed);
  mkdirSync(installed);
}
