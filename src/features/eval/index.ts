// Code is loaded on demand, so that a command loads only what it uses.
export type { EvalChoices } from './choices.ts';
export type { EvalRun, TrialResult } from './result.ts';

export const loadEvalRunner = (): Promise<typeof import('./run.ts')> => import('./run.ts');
export const loadEvalSchema = (): Promise<typeof import('./format/schema.ts')> => import('./format/schema.ts');
export const loadEvalReplay = (): Promise<typeof import('./replay.ts')> => import('./replay.ts');
export const loadEvalView = (): Promise<typeof import('./view/view.ts')> => import('./view/view.ts');
