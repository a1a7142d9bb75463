// The package root. What is exported here never breaks, so it is little.
export { ProofError } from './core/errors.ts';
export type { CallRecord, Effect, Tool } from './core/records.ts';
export { open, type ToolPage } from './library/open.ts';
export { type RoutineOptions, runRoutine } from './library/routine.ts';
export type { Choice, Confirmation, RoutineResult } from './routine/types.ts';
