export { type Examination, examine } from './examine.ts';
export { checkText } from './view.ts';
