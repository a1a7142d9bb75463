// `routine review`: describes a routine file, and shows or accepts the changes of its tools.
import type { Change } from '../../model/changes.ts';
import type { Harness } from '../../runtime/harness.ts';
import type { OriginMap } from '../../runtime/origins.ts';
import type { Redactor } from '../../semantics/redact.ts';
import { displayPath } from '../../util/files.ts';
import type { JsonObject } from '../../util/json.ts';
import { acceptDrifts, forgetDrifts, liveDrifts, saveDrifts, savedDrifts } from './accept.ts';
import { changesOf } from './drift.ts';
import { readRoutine } from './file.ts';
import { journalFolder } from './progress.ts';
import { type Review, reviewRoutine } from './review.ts';

export interface ReviewOptions {
  origins?: OriginMap;
  inputs: JsonObject;
  redactor: Redactor;
  /** Called only if the site has to be opened. */
  withHarness<T>(work: (harness: Harness) => Promise<T>): Promise<T>;
}

export type FileReview = Review & { file: string; changes: Change[] };

/** The changes are those that stopped the last run, or with `live` those of the start page now. */
export async function reviewFile(file: string, options: ReviewOptions & { live: boolean }): Promise<FileReview> {
  const [routine, folder] = [await readRoutine(file), journalFolder()];
  const drifts = options.live
    ? await options.withHarness((harness) => liveDrifts(harness, routine, options))
    : savedDrifts(folder, routine);
  if (options.live) saveDrifts(folder, routine, drifts);
  return options.redactor.value({
    file: displayPath(file),
    ...reviewRoutine(routine),
    changes: drifts.flatMap(changesOf),
  });
}

/** Writes the changed contracts into the file, if there are any and `confirm` agrees. */
export async function acceptChanges(
  file: string,
  options: ReviewOptions & { confirm(changes: Change[]): Promise<boolean> },
): Promise<{ file: string; changes: Change[]; accepted: boolean }> {
  const [routine, folder] = [await readRoutine(file), journalFolder()];
  // What a run has shown is what the person has read, even if the site has changed again since.
  const noted = savedDrifts(folder, routine);
  const drifts = noted.length ? noted : await options.withHarness((harness) => liveDrifts(harness, routine, options));
  const changes = options.redactor.value(drifts.flatMap(changesOf));
  const accepted = drifts.length > 0 && (await options.confirm(changes));
  if (accepted) {
    await acceptDrifts(file, routine, drifts);
    forgetDrifts(folder, routine);
  }
  return { file: displayPath(file), changes, accepted };
}
