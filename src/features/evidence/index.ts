// Code is loaded on demand, so that a command loads only what it uses.
export { EVIDENCE_FILE, evidenceFolder } from './files.ts';
export type { Axis, Evidence, Level } from './format.ts';
export type { ShownEvidence } from './reports.ts';
export {
  allGates,
  describeCommit,
  describeLevel,
  describeTests,
  gateMs,
  type Headline,
  headlinesOf,
  LEVEL_MEANINGS,
} from './view/words.ts';

export const loadVerifier = (): Promise<typeof import('./verify.ts')> => import('./verify.ts');
export const loadEvidenceReader = (): Promise<typeof import('./reader.ts')> => import('./reader.ts');
export const loadGateProposal = (): Promise<typeof import('./propose.ts')> => import('./propose.ts');
export const loadGateNotes = (): Promise<typeof import('./note.ts')> => import('./note.ts');
