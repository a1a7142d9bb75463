export { acceptChanges, type ReviewOptions, reviewFile } from './accept.ts';
export { type Advice, draftRoutine, type Recording, type ToolPath } from './draft.ts';
export { parseRoutineText, readRoutine, routineText } from './file.ts';
export { routineSchema } from './format.ts';
export { recordingOfTrial, type Trial } from './from-trial.ts';
export { reportRun } from './report.ts';
export { runRoutineWith } from './run.ts';
export { saveRoutine } from './save.ts';
export {
  acceptedText,
  changesText,
  confirmationText,
  fileReviewText,
  optionText,
  resultText,
  savedText,
  stepText,
} from './view.ts';
