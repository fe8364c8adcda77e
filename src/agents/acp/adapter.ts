import type { AgentAdapter, HomeSetup, Launch, LaunchRequest } from '../adapter.js';
import { chatWire } from '../scripted/chat-wire.js';
import { tagged } from '../system-prompt.js';
import { acpDiagnostics } from './diagnostics.js';
import { acpDialogue } from './dialogue.js';
import { acpReader } from './events.js';
import { resultInstructions } from './result.js';

/** What sets one agent apart from the others that speak the Agent Client Protocol. */
export interface AcpAgent
  extends Pick<AgentAdapter, 'vendorHosts' | 'accountHosts' | 'home' | 'signIn'>,
    Partial<Pick<AgentAdapter, 'api' | 'wire'>> {
  /** `instructions` must outlive a compaction. Unless `home` takes them, they open the prompt. */
  launch(request: LaunchRequest, instructions: string): AcpLaunch;
}

export interface AcpLaunch {
  argv: string[];
  env: Record<string, string>;
  home?: HomeSetup;
  /** It has been told of the MCP servers in its own way. */
  hasServers?: boolean;
}

/** Longer than any step, whose own time-out is the one to report. */
export const NO_COMMAND_LIMIT = 24 * 3_600_000;

export function acpAdapter({ launch, ...agent }: AcpAgent): AgentAdapter {
  return {
    api: { baseUrl: 'https://api.openai.com/v1', paths: ['/chat/completions'], keyHeader: 'authorization' },
    wire: chatWire,
    ...agent,
    countsPerCall: true,
    // No known agent of this kind can be told to ignore the settings in its working folder.
    readsClone: true,
    launch(request): Launch {
      const { systemPrompt, resultSchema, prompt, abilities } = request;
      const instructions = tagged([systemPrompt, resultInstructions(resultSchema)].filter(Boolean).join('\n\n'));
      const { hasServers, home, ...command } = launch(request, instructions);
      const isInHome = home !== undefined && !request.behindRunner;
      const servers = hasServers ? [] : abilities.mcp;
      const opening = isInHome ? prompt : `${instructions}\n\n${prompt}`;
      return { ...command, ...(isInHome && { home }), dialogue: acpDialogue({ ...request, prompt: opening, servers }) };
    },
    reader: acpReader,
    diagnostics: acpDiagnostics,
    unlogged: {},
    causeOfEarlyExit: () => 'other',
  };
}
