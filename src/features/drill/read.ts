// Turns the options of `drill`, and the settings file that they complete, into a drill.

import { dirname, resolve } from 'node:path';
import type { Document } from '../../config/document.ts';
import { readDocument } from '../../config/read-document.ts';
import type { StepList } from '../../config/steps.ts';
import { readStorageState } from '../../config/storage-state.ts';
import { validate } from '../../config/validate.ts';
import type { Path } from '../../model/path.ts';
import { flagName } from '../../runtime/site-flags.ts';
import { ProofError, usageError } from '../../util/errors.ts';
import type { JsonObject } from '../../util/json.ts';
import type { SourceLocation } from '../../util/source.ts';
import { type Drill, type DrillKey, type DrillSettings, drillProblem } from './format.ts';
import { checkDrill, drillFileSchema } from './plan.ts';

/** Stands for the file of a setting that came from a flag. */
const NO_FILE = '\0';

const nameOf = (key: DrillKey): string => (key === 'tool' ? 'a tool' : flagName(key));

/** A problem in a flag names the flag, where one in a file names its line. */
function atFlags<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof ProofError) || !error.message.includes(NO_FILE)) throw error;
    throw usageError(error.code, error.message.replace(/^.*?\0(\S+?):\d+:\d+:/, '$1:'));
  }
}

export async function readDrill(given: JsonObject, file: string | undefined, setup?: StepList): Promise<Drill> {
  const atFlag = ([key]: Path): SourceLocation => ({
    file: NO_FILE + nameOf(key as DrillKey),
    line: 1,
    column: 1,
    length: 0,
    excerpt: [],
  });
  const fromFlags = atFlags(() => validate({ name: 'flags', value: given, locate: atFlag }, drillFileSchema));
  const document: Document | undefined = file === undefined ? undefined : await readDocument(file);
  const fromFile: DrillSettings = document ? validate(document, drillFileSchema) : {};
  if (file && fromFile.otherAccount) fromFile.otherAccount = resolve(dirname(file), fromFile.otherAccount);

  const settings = { ...fromFile, ...fromFlags };
  const problem = drillProblem(settings, nameOf);
  if (problem) throw usageError('usage', `${problem.message}\nSee webmcp-proof drill --help.`);
  const locate = (path: Path): SourceLocation =>
    document && !Object.hasOwn(given, path[0] ?? '') ? document.locate(path) : atFlag(path);
  const drill = { settings, locate, nameOf, around: { setup } };
  atFlags(() => checkDrill(drill));
  // Checked now: it is first used in the last scenario, after a dozen real writes.
  if (settings.otherAccount) readStorageState(settings.otherAccount);
  return drill;
}
