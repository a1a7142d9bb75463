// The server commits, and its response is dropped.
import { loseResponse } from '../retry.ts';
import type { Scenario } from '../scenario-context.ts';
import { needsWrite } from '../verdicts.ts';

export const scenario: Scenario = {
  skipReason: needsWrite,
  run: (context) => loseResponse(context, 'lost-response', 'a lost response'),
};
