// The server commits, and the page gets a 502.
import { loseReply } from '../retry.ts';
import type { Scenario } from '../types.ts';
import { needsWrite } from '../verdicts.ts';

export const gatewayError: Scenario = {
  obstacle: needsWrite,
  run: (scene) => loseReply(scene, 'gateway-error', 'a 502'),
};
