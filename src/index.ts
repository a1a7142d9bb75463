// The package root. What is exported here never breaks, so it is little. Each function loads its code when called.

export { defineConfig } from './library/config.ts';
export type { UserConfig } from './library/config-type.ts';
export { open, type ToolPage } from './library/open.ts';
export type { Reporter, Rule } from './library/plugin-types.ts';
export { type RoutineOptions, runRoutine } from './library/routine.ts';
export type { CheckData, CheckOptions, Finding, SuiteData, SuiteOptions } from './library/run-types.ts';
export { check, runSuites } from './library/runs.ts';
export type { CallRecord, Effect, Tool } from './model/records.ts';
export type { Choice, Confirmation, RoutineResult } from './model/routine-run.ts';
export { ProofError } from './util/errors.ts';
