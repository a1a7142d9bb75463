// Code is loaded on demand, so that a command loads only what it uses.
export { type PlannedTest, statusOf, type TestResult, type TestRun, testsOf } from './result.ts';
export { withPreviews } from './store.ts';
export type { RunOptions, SuiteExtensions, TestContext, TestOutcome } from './types.ts';
export { mutationsOf } from './view/mutations.ts';

export const loadSuiteFormat = (): Promise<typeof import('./format.ts')> => import('./format.ts');
export const loadSuiteRunner = (): Promise<typeof import('./run.ts')> => import('./run.ts');
export const loadWatcher = (): Promise<typeof import('./watch.ts')> => import('./watch.ts');
export const loadTestView = (): Promise<typeof import('./view/view.ts')> => import('./view/view.ts');
export const loadCalledTools = (): Promise<typeof import('./called-tools.ts')> => import('./called-tools.ts');
