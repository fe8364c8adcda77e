const FAR_FUTURE = 4_102_444_800;

const unsignedToken = [
  { alg: 'none' },
  { exp: FAR_FUTURE, 'https://api.openai.com/auth': { chatgpt_account_id: 'nobody', chatgpt_plan_type: 'plus' } },
  'unsigned',
]
  .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
  .join('.');

export const MADE_UP_LOGINS = {
  claude: {
    claudeAiOauth: {
      accessToken: 'x',
      refreshToken: 'x',
      expiresAt: FAR_FUTURE * 1000,
      scopes: ['user:inference', 'user:profile'],
      subscriptionType: 'max',
    },
  },
  codex: {
    auth_mode: 'chatgpt',
    tokens: { id_token: unsignedToken, access_token: unsignedToken, refresh_token: 'x', account_id: 'nobody' },
    last_refresh: new Date().toISOString(),
  },
};
