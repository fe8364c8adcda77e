import type { RoleConfig } from '../../config/config.js';
import type { Upstream } from '../../sandbox/broker/key-swap.js';

export type Cloud = 'bedrock' | 'vertex';

export function isCloud(auth: string): auth is Cloud {
  return auth === 'bedrock' || auth === 'vertex';
}

/** Where a cloud serves Anthropic's models. A cloud's credential opens a whole account, so only these calls get it. */
export function upstreamOf(cloud: Cloud, { baseUrl, region, cloudProject }: RoleConfig): Upstream {
  if (cloud === 'bedrock') {
    const domain = region?.startsWith('cn-') ? 'amazonaws.com.cn' : 'amazonaws.com';
    return {
      baseUrl: baseUrl ?? `https://bedrock-runtime.${region}.${domain}`,
      paths: ['invoke', 'invoke-with-response-stream', 'count-tokens'].map((call) => `/model/*/${call}`),
    };
  }
  const models = `/projects/${cloudProject}/locations/${region}/publishers/anthropic/models`;
  return {
    baseUrl: baseUrl ?? `https://${vertexHost(region)}/v1`,
    paths: ['rawPredict', 'streamRawPredict'].map((call) => `${models}/*:${call}`),
  };
}

function vertexHost(region: string | null): string {
  if (region === 'global') return 'aiplatform.googleapis.com';
  return region === 'us' || region === 'eu'
    ? `aiplatform.${region}.rep.googleapis.com`
    : `${region}-aiplatform.googleapis.com`;
}
