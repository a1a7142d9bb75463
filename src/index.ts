// The package root. What is exported here never breaks, so it is little.

export { open, type ToolPage } from './library/open.ts';
export { type RoutineOptions, runRoutine } from './library/routine.ts';
export type { CallRecord, Effect, Tool } from './model/records.ts';
export type { Choice, Confirmation, RoutineResult } from './model/routine-run.ts';
export { ProofError } from './util/errors.ts';
