import type { Settings } from '../../runtime/settings.ts';
import { displayPath, writeFileAtomic } from '../../util/files.ts';
import { type DraftOptions, draftRoutine, type Recording } from './draft.ts';
import { routineText } from './file.ts';
import { type Review, reviewRoutine } from './review.ts';

export interface SavedRoutine {
  file: string;
  inputs: string[];
  warnings: string[];
  review: Review;
}

export async function saveRoutine(
  file: string,
  recording: Recording,
  options: DraftOptions,
  { project, redactor }: Settings,
): Promise<SavedRoutine> {
  const routine = await draftRoutine(recording, { ...options, redactor: options.redactor ?? redactor });
  if (recording.base && !project.config.baseUrl && !project.config.servers?.length) {
    routine.notes?.push('The site has no fixed URL, so name it on each run with --url.');
  }
  writeFileAtomic(file, await routineText(routine, file));
  const review = redactor.value(reviewRoutine(routine));
  return { file: displayPath(file), inputs: Object.keys(routine.inputs), warnings: review.notes, review };
}
