import type { Document } from '../formats/document.ts';
import type { SuiteTest } from '../formats/suite.ts';

/** The cases of an eval file as tests that make the expected calls, or undefined if the document is no eval file. */
export async function replayedTests(_document: Document, _file: string): Promise<SuiteTest[] | undefined> {
  return undefined;
}
