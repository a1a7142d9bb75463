// The server commits, and the page gets a 502.
import { loseResponse } from '../retry.ts';
import type { Scenario } from '../scenario-context.ts';
import { needsHttpWrite } from '../verdicts.ts';

export const scenario: Scenario = {
  skipReason: (drill) => needsHttpWrite(drill, 'A WebSocket message has no status code.'),
  run: (context) => loseResponse(context, 'gateway-error', 'a 502'),
};
