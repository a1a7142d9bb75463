import type { Document } from '../../config/document.ts';
import { isObject } from '../../util/json.ts';
import type { SuiteTest } from './format.ts';

/** The cases of an eval file as tests that make the expected calls, or undefined if the document is no eval file. */
export async function replayedTests(document: Document, file: string): Promise<SuiteTest[] | undefined> {
  if (isObject(document.value) && 'tests' in document.value) return undefined;
  return (await import('../eval/replay.ts')).replayEvals(document, file);
}
