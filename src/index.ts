// The package root. What is exported here never breaks, so it is little. Each function loads its code when called.

export { defineConfig } from './library/config.ts';
export { open, type ToolPage } from './library/open.ts';
export { type RoutineOptions, runRoutine } from './library/routine.ts';
export { check, runSuites } from './library/runs.ts';
export type { CallRecord, Effect, Tool } from './model/records.ts';
export type { Choice, Confirmation, RoutineResult } from './model/routine-run.ts';
export { ProofError } from './util/errors.ts';
