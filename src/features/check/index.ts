// Code is loaded on demand, so that a command loads only what it uses.
export type { CheckChoices } from './run.ts';

export const loadCheckRunner = (): Promise<typeof import('./run.ts')> => import('./run.ts');
export const loadRules = (): Promise<typeof import('./rules.ts')> => import('./rules.ts');
export const loadCheckView = (): Promise<typeof import('./view.ts')> => import('./view.ts');
export type { CheckRun } from './result.ts';
export const loadPageChecker = (): Promise<typeof import('./check-page.ts')> => import('./check-page.ts');
