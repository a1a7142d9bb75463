export { contractProblem, reportChanges } from './report.ts';
export { saveContract } from './save.ts';
export { contractTypes, schemaType } from './typescript.ts';
export { reportText } from './view.ts';
