// The server commits, and its reply is dropped.
import { loseReply } from '../retry.ts';
import type { Scenario } from '../scenario-context.ts';
import { needsWrite } from '../verdicts.ts';

export const scenario: Scenario = {
  skipReason: needsWrite,
  run: (scene) => loseReply(scene, 'lost-response', 'a lost reply'),
};
