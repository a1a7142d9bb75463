export { acceptDrifts, forgetDrifts, liveDrifts, noteDrifts, notedDrifts } from './accept.ts';
export { draftRoutine, type Recording, type ToolPath } from './draft.ts';
export { changesOf, type Drift, describeChanges } from './drift.ts';
export { parseRoutineText, readRoutine, routineText, writeRoutine } from './file.ts';
export { type Routine, routineSchema } from './format.ts';
export { journalFolder } from './progress.ts';
export { reviewRoutine } from './review.ts';
export { runRoutineWith } from './run.ts';
export { choiceText, confirmationText, optionText, reviewText, stepText } from './view.ts';
