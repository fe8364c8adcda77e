import { z } from 'zod';
import { durationSchema } from '../duration.js';
import { withFix } from '../issues.js';
import { table } from '../table.js';
import { filledText, memory, slug } from '../values.js';

const repository = z
  .string()
  .refine(
    (text) => /^[a-z0-9][a-z0-9.-]*(:\d+)?(\/[a-z0-9][a-z0-9._-]*)+$/.test(text),
    withFix('This is not a repository.', 'Write it in lower case with no tag, as in "registry.example.com/pilot".'),
  )
  .meta({ examples: ['registry.example.com/team/pilot'] });

export const kubernetesTable = table({
  // Left out only when the runtime is another.
  repository: repository.optional().describe('Where `pilot image` pushes the sandbox image, and pods pull it.'),
  context: filledText.optional().describe('A context of your kubeconfig, in place of the current one.'),
  namespace: slug.optional().describe("The pods' namespace, in place of the context's."),
  architecture: z.enum(['amd64', 'arm64']).default('amd64').describe('The processor of the nodes that run the pods.'),
  pull_secret: filledText.optional().describe('The secret with which nodes sign in to the registry.'),
  storage_class: filledText.optional().describe("The class of each role's volume, in place of the default one."),
  node_selector: z.record(z.string(), z.string()).default({}).describe('Labels that a node must have.'),
  cpu_request: z.number().min(0.01).default(0.5).describe('The cores reserved for each sandbox.'),
  cpu_limit: z.number().min(0.1).default(4).describe('The most cores that each sandbox uses.'),
  memory_request: memory.prefault('1g').describe('The memory reserved for each sandbox.'),
  disk: memory.prefault('10g').describe("The space for each sandbox's clone and home."),
  start_timeout: durationSchema.prefault('10m').describe('How long a pod and its services may take to start.'),
  accept_open_network: z.boolean().default(false).describe('Go on in a cluster that does not seal the pods.'),
}).transform(({ memoryRequest, disk, ...rest }) => ({ ...rest, memoryRequestBytes: memoryRequest, diskBytes: disk }));
