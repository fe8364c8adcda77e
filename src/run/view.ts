import { readerFor } from '../agents/adapters.js';
import type { Config } from '../config/config.js';
import type { Phase } from '../core/state/state.js';
import { fileKinds } from '../gate/file-kinds.js';
import type { RunView } from '../report/view.js';
import type { FoundRun } from '../store/runs.js';
import { approvedConfig } from './open/inputs.js';

/** Adds to the state what only the gate and the agents' adapters know. */
export function viewOf({ run, state }: FoundRun, phase: Phase, config: Config = approvedConfig(state)): RunView {
  const { isTest, isGenerated } = fileKinds(config.gate);
  return {
    run,
    state,
    config,
    phase,
    kindOf: (file) => (isTest(file.path) ? 'test' : isGenerated(file) ? 'generated' : 'impl'),
    actionsIn: (log, tool) =>
      log
        .split('\n')
        .flatMap(readerFor(tool))
        .flatMap((event) =>
          event.type === 'tool_started' ? `${event.tool}: ${event.detail}` : event.type === 'said' ? event.text : [],
        ),
  };
}
