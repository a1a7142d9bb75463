// The package root. What is exported here never breaks, so it is little.
export { ProofError } from './core/errors.ts';
export { type RoutineOptions, runRoutine } from './library/routine.ts';
export type { Choice, Confirmation, RoutineResult } from './routine/types.ts';
