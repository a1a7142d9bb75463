export { draftRoutine, type Recording, type ToolPath } from './draft.ts';
export { parseRoutineText, readRoutine, routineText, writeRoutine } from './file.ts';
export { routineSchema } from './format.ts';
export { reportRun } from './report.ts';
export { reviewRoutine } from './review.ts';
export { acceptChanges, type ReviewOptions, reviewFile } from './review-file.ts';
export { runRoutineWith } from './run.ts';
export {
  acceptedText,
  changesText,
  confirmationText,
  fileReviewText,
  optionText,
  resultText,
  reviewText,
  stepText,
} from './view.ts';
