// What of a test goes into the run file.
import { basename, dirname, join } from 'node:path';
import type { StepResult } from '../../model/step-result.ts';
import type { Redactor } from '../../semantics/redact.ts';
import { displayPath, writeFileAtomic } from '../../util/files.ts';
import type { Json } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import { plural, truncate } from '../../util/text.ts';
import type { TestResult } from './result.ts';

const PREVIEW_CHARS = 2_000;

function preview<T extends Json | undefined>(value: T, redactor: Redactor): T | string {
  const size = JSON.stringify(value)?.length ?? 0;
  if (size <= LIMITS.storedValueChars) return value;
  // Secrets go first: one that is cut in half can no longer be recognised.
  return `${truncate(JSON.stringify(redactor.value(value)), PREVIEW_CHARS)} (${plural(size, 'character')} in all)`;
}

/** The result with a preview in the place of each very large value. */
export function withPreviews(result: TestResult, redactor: Redactor): TestResult {
  const { steps, failure } = result;
  const shorten = ({ call, response, ...rest }: StepResult): StepResult => ({
    ...rest,
    call: call && { ...call, output: preview(call.output, redactor), value: preview(call.value, redactor) },
    response: response && { ...response, body: preview(response.body, redactor) },
  });
  return {
    ...result,
    steps: steps.map(shorten),
    failure: failure && { ...failure, actual: preview(failure.actual, redactor) },
  };
}

/** Puts a picture beside its run file, for people; reports take the copy that the run file holds. */
export function saveScreenshot(runFile: string, id: number, picture: Buffer): TestResult['screenshot'] {
  const file = join(dirname(runFile), 'screenshots', `${basename(runFile, '.jsonl')}-${id + 1}.jpg`);
  writeFileAtomic(file, picture);
  return { jpeg: picture.toString('base64'), file: displayPath(file) };
}
