// Code is loaded on demand, so that a command loads only what it uses.
export type { Axis, Evidence, Level } from './format.ts';
export type { ShownEvidence } from './reports.ts';
export {
  allGates,
  describeCommit,
  describeLevel,
  describeTests,
  EVIDENCE_FILE,
  gateMs,
  LEVEL_MEANINGS,
  type Light,
  lightsOf,
} from './view/words.ts';
