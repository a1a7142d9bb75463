import type { Scenario } from './scenario-context.ts';

/** In the order in which they run. Each has an entry in docs/drill.md. */
export const SCENARIOS: Record<string, () => Promise<{ scenario: Scenario }>> = {
  baseline: () => import('./scenarios/baseline.ts'),
  'lost-response': () => import('./scenarios/lost-response.ts'),
  'lost-request': () => import('./scenarios/lost-request.ts'),
  'gateway-error': () => import('./scenarios/gateway-error.ts'),
  'slow-response': () => import('./scenarios/slow-response.ts'),
  concurrent: () => import('./scenarios/concurrent.ts'),
  reload: () => import('./scenarios/reload.ts'),
  'changed-input': () => import('./scenarios/changed-input.ts'),
  'other-account': () => import('./scenarios/other-account.ts'),
};
