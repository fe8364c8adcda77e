import { posix } from 'node:path';
import { type Sandbox, SandboxFault } from '../sandbox/sandbox.js';
import type { AgentHome, HomeSetup } from './adapter.js';
import { adapters } from './adapters.js';
import { lineSink } from './lines.js';
import { pack, UNPACK } from './stdin-files.js';

const RESET = `${UNPACK}
set -e
home=\${1:?} keep=$2 link=$3 conversations=$4 bytes=$5
mkdir -p "$home" "$conversations"
chmod u+rwx "$home"
set --
for path in "$home"/* "$home"/.[!.]* "$home"/..?*; do
  case "/$keep/" in *"/\${path##*/}/"*) continue ;; esac
  set -- "$@" "$path"
done
rm -rf "$@" 2>/dev/null || for path; do
  rm -rf "$path" 2>/dev/null || { chmod -R u+rwx "$path" && rm -rf "$path"; }
done
ln -s "$conversations" "$home/$link"
[ "$bytes" = 0 ] || unpack "$home"`;

/**
 * Empties the CLI's home but for the sign-in, and returns the environment that points the CLI at it. Projects share
 * a sign-in, so neither settings that an agent left there nor its conversations may stay. The CLI is shown only the
 * conversations on `topic`, since Codex indexes all that it finds at each start.
 */
export async function resetAgentHome(
  sandbox: Sandbox,
  home: AgentHome,
  { files, script = '' }: HomeSetup = { files: {} },
  topic: string | null = null,
): Promise<Record<string, string>> {
  // Behind a runner, the home is its owner's.
  if (sandbox.kind === 'runner') return {};
  const { agentHome } = sandbox.paths;
  // Another project may give the same role another CLI.
  const keep = Object.values(adapters).map((adapter) => adapter.home.credentialFile);
  const conversations = posix.join(sandbox.paths.private, 'conversations', home.conversationsFolder, topic ?? '_');
  const stdin = pack(files);
  const args = [agentHome, keep.join('/'), home.conversationsFolder, conversations, String(stdin.length)];
  let lastError = '';
  const stderr = lineSink((line) => {
    lastError = line;
  });
  const { code } = await sandbox.run({ argv: ['sh', '-c', `${RESET}\n${script}`, 'sh', ...args], stdin, stderr });
  if (code !== 0) {
    throw new SandboxFault(
      `The agent's home, ${agentHome}, could not be reset (exit ${code}). ${lastError}`.trim(),
      'Check that the sandbox has free disk space, then run again. `pilot shell` lets you look inside.',
    );
  }
  return { [home.variable]: agentHome };
}
