import type { JSX } from 'hono/jsx/jsx-runtime';
import type { PlanSummary } from '../../store/all-plans.js';
import { planRoute } from '../server/routes.js';
import { Badge, List, type Tone } from './parts.js';

const STANDINGS: Record<PlanSummary['state'], [Tone, string]> = {
  running: ['info', 'running'],
  waiting: ['info', 'waiting'],
  queued: ['plain', 'queued'],
  interrupted: ['warn', 'interrupted'],
  paused: ['warn', 'paused'],
  stopped: ['bad', 'stopped'],
  unreadable: ['bad', 'unreadable'],
  awaiting_check: ['good', 'ready to check'],
  verified: ['plain', 'verified'],
};

export function Plans({ plans }: { plans: readonly PlanSummary[] }): JSX.Element {
  return (
    <div class="card">
      {plans.map(({ key, plan, repository, state, done, total, needs, note }) => (
        <div class="entry">
          <p>
            <b>{key === null ? plan : <a href={planRoute(key)}>{plan}</a>}</b>{' '}
            <Badge tone={STANDINGS[state][0]}>{STANDINGS[state][1]}</Badge>{' '}
            <span class="quiet">
              {[key !== null && `${done} of ${total} done`, note, repository].filter(Boolean).join(' · ')}
            </span>
          </p>
          <List texts={needs} />
        </div>
      ))}
    </div>
  );
}
