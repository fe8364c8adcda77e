import { readerFor } from '../agents/adapters.js';
import type { Config } from '../config/config.js';
import type { Phase } from '../core/state/state.js';
import { fileKinds } from '../gate/file-kinds.js';
import type { RunView } from '../report/view.js';
import type { LiveRun } from '../store/live-run.js';
import type { FoundRun } from '../store/runs.js';
import { parseJson } from '../support/json.js';
import { approvedConfig } from './open/inputs.js';

/** Adds to the state what only the gate and the agents' adapters know. */
export function viewOf(found: FoundRun | LiveRun, phase: Phase, config: Config = approvedConfig(found.state)): RunView {
  const { isTest, isGenerated } = fileKinds(config.gate);
  return {
    isRunning: false,
    queued: [],
    pause: null,
    stamp: '',
    ...('queued' in found ? found : { run: found.run, state: found.state }),
    config,
    phase,
    kindOf: (file) => (isTest(file.path) ? 'test' : isGenerated(file) ? 'generated' : 'impl'),
    actionsIn: (log, tool) =>
      log
        .split('\n')
        .flatMap(readerFor(tool))
        .flatMap((event) =>
          event.type === 'tool_started'
            ? `${event.tool}: ${event.detail}`
            : event.type === 'said' && !isResult(event.text)
              ? event.text
              : [],
        ),
  };
}

/** Some CLIs hand in their structured result as a message. */
function isResult(text: string): boolean {
  return typeof parseJson(text.replace(/^\s*```\w*|```\s*$/g, '')) === 'object';
}
