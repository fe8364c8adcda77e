import { type AcpLaunch, acpAdapter } from './adapter.js';

/** `tool = "acp"`: whatever `command` starts. It is pointed at its model by the variables that OpenAI's clients read. */
export const anyAgent = acpAdapter({
  vendorHosts: [],
  home: { variable: 'PILOT_AGENT_HOME', credentialFile: '', conversationsFolder: 'conversations' },
  signIn: null,
  launch({ role, access }): AcpLaunch {
    const model = { OPENAI_MODEL: role.model ?? 'default' };
    const env: AcpLaunch['env'] =
      'gateway' in access ? { OPENAI_BASE_URL: access.gateway, OPENAI_API_KEY: access.placeholder, ...model } : {};
    return { argv: role.command ?? [], env };
  },
});
