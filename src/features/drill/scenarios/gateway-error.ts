// The server commits, and the page gets a 502.
import { loseResponse } from '../retry.ts';
import type { Scenario } from '../scenario-context.ts';
import { needsWrite } from '../verdicts.ts';

export const scenario: Scenario = {
  skipReason: needsWrite,
  run: (context) => loseResponse(context, 'gateway-error', 'a 502'),
};
