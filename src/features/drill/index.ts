// Code is loaded on demand, so that a command loads only what it uses.
export type { Drill, DrillKey, DrillSettings } from './format.ts';

export const loadDrillPlanner = (): Promise<typeof import('./plan.ts')> => import('./plan.ts');
export const loadDrillReader = (): Promise<typeof import('./read.ts')> => import('./read.ts');
export const loadDrillRunner = (): Promise<typeof import('./run.ts')> => import('./run.ts');
export const loadDrillView = (): Promise<typeof import('./view.ts')> => import('./view.ts');
