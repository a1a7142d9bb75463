// The server commits, and the page gets a 502.
import { loseReply } from '../retry.ts';
import type { Scenario } from '../scenario-context.ts';
import { needsWrite } from '../verdicts.ts';

export const scenario: Scenario = {
  skipReason: needsWrite,
  run: (scene) => loseReply(scene, 'gateway-error', 'a 502'),
};
