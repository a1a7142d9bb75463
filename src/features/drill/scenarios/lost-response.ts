// The server commits, and its reply is dropped.
import { loseReply } from '../retry.ts';
import type { Scenario } from '../types.ts';
import { needsWrite } from '../verdicts.ts';

export const lostResponse: Scenario = {
  obstacle: needsWrite,
  run: (scene) => loseReply(scene, 'lost-response', 'a lost reply'),
};
