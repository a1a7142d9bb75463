// Code is loaded on demand, so that a command loads only what it uses.
export type { EvalRun, TrialResult } from './result.ts';

export const loadEvalView = () => import('./view/view.ts');
