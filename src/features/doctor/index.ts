export { type Examination, examine } from './examine.ts';
export { findingText } from './view.ts';
