// Code is loaded on demand, so that a command loads only what it uses.
export type { InitOptions } from './init.ts';
export { finishProject, type InitResult, type SuiteRun } from './result.ts';
export { yamlFile } from './templates.ts';
export { initText } from './view.ts';

export const loadInit = (): Promise<typeof import('./init.ts')> => import('./init.ts');
