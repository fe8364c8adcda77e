import { type Command, Option } from 'commander';
import { PINNED_TOOLS } from '../../config/tools.js';
import { CONFIG, type Exit, wholeNumber } from './common.js';
import { withExamples } from './examples.js';

/** The commands that come before a first run. */
export function defineSetup(program: Command, exit: Exit): void {
  withExamples(program.command('demo'), {
    'pilot demo': 'Run three tasks in a scratch folder',
    'pilot demo --image node:22-bookworm': 'Use an image that you already have',
  })
    .summary('run an example plan; needs no account')
    .description('run a small example plan with the scripted model; needs no account')
    .addOption(new Option('--image <image>', 'an image with git and Node 20 or later').env('PILOT_DEMO_IMAGE'))
    .action(async (options) => exit(await (await import('../commands/demo.js')).demo(options)));

  withExamples(program.command('init'), {
    'pilot init': 'Write koryluspilot.toml, after a few questions',
    'pilot init --yes --implementer codex --reviewer claude': 'Choose the agents, and take the other defaults',
  })
    .summary('write a config for this repository')
    .description("write a config from what the repository's own files say")
    .addOption(new Option('--image <image>', "an image with the project's tools and git").conflicts('dockerfile'))
    .option('--dockerfile <file>', 'a Dockerfile that builds one')
    .addOption(new Option('--implementer <tool>', 'who writes the code (default: claude)').choices(PINNED_TOOLS))
    .addOption(new Option('--reviewer <tool>', 'who reviews it (default: codex)').choices(PINNED_TOOLS))
    .option('-y, --yes', 'ask nothing')
    .action(async (options) => exit(await (await import('../commands/init.js')).init(options)));

  withExamples(program.command('login'), {
    'pilot login implementer': 'Sign in once, for all your projects',
  })
    .description("sign a role's agent CLI in")
    .argument('<role>', 'a role of the config')
    .option(...CONFIG)
    .action(async (role, options) => exit(await (await import('../commands/login.js')).login(role, options)));

  withExamples(program.command('doctor'), {
    'pilot doctor --fix': 'Try the image, the setup and the tests, and mend the config',
    'pilot doctor --replay 100': 'See what the gate would have said about your last 100 commits',
  })
    .summary('try all that a night needs, for free')
    .description('try all that a night needs, without spending quota; exits 1 when something fails')
    .option(
      '--replay <n>',
      "instead, show what the gate's diff checks would have said about n commits",
      wholeNumber(9999),
    )
    .addOption(
      new Option('--fix', 'mend the config where the evidence shows how; asks for each change').conflicts('replay'),
    )
    .option('-y, --yes', 'with --fix, take the changes without asking')
    .option('--json', 'print JSON')
    .option(...CONFIG)
    .action(async (options) => exit(await (await import('../commands/doctor.js')).doctor(options)));

  withExamples(program.command('image'), {
    'pilot image': 'Build the image, and push it for the pods to pull',
    'pilot image --no-push': 'Build it, to load into a local cluster yourself',
  })
    .summary('build and push the image for Kubernetes')
    .description('build the sandbox image for Kubernetes, and push it to kubernetes.repository')
    .option('--no-push', 'only build it and print its name')
    .option(...CONFIG)
    .action(async (options) => exit(await (await import('../commands/image.js')).image(options)));
}
