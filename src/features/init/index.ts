export { type InitResult, init } from './init.ts';
export { yamlFile } from './templates.ts';
export { initText } from './view.ts';
