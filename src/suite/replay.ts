import { isObject } from '../core/json.ts';
import type { Document } from '../formats/document.ts';
import type { SuiteTest } from '../formats/suite.ts';

/** The cases of an eval file as tests that make the expected calls, or undefined if the document is no eval file. */
export async function replayedTests(document: Document, file: string): Promise<SuiteTest[] | undefined> {
  if (isObject(document.value) && 'tests' in document.value) return undefined;
  return (await import('../formats/eval-replay.ts')).replayEvals(document, file);
}
