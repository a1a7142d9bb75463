// Turns the flags of `drill`, and the file that they complete, into a drill.
import { dirname, resolve } from 'node:path';
import type { Document } from '../config/document.ts';
import { readDocument } from '../config/read-document.ts';
import { readStorageState } from '../config/storage-state.ts';
import { validate } from '../config/validate.ts';
import {
  type Drill,
  type DrillKey,
  type DrillSettings,
  drillFileSchema,
  drillProblem,
} from '../features/drill/format.ts';
import { checkDrill } from '../features/drill/plan.ts';
import type { Path } from '../model/path.ts';
import { ProofError, usageError } from '../util/errors.ts';
import type { JsonObject } from '../util/json.ts';
import type { SourceLocation } from '../util/source.ts';
import { readObjectArgument } from './json-argument.ts';

const OBJECTS = ['params', 'changed', 'countParams', 'statusParams', 'unknown', 'failed'];
/** Stands for the file of a setting that came from a flag. */
const NO_FILE = '\0';

function nameOf(key: DrillKey): string {
  return key === 'tool' ? 'a tool' : `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** A problem in a flag names the flag, where one in a file names its line. */
function atFlags<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof ProofError) || !error.message.includes(NO_FILE)) throw error;
    throw usageError(error.code, error.message.replace(/^.*?\0(\S+?):\d+:\d+:/, '$1:'));
  }
}

export async function drillFromFlags(flags: Record<string, unknown>, file: string | undefined): Promise<Drill> {
  const given: JsonObject = {};
  for (const [key, value] of Object.entries(flags)) {
    if (value === undefined) continue;
    const isJson = OBJECTS.includes(key);
    given[key] = isJson ? await readObjectArgument(nameOf(key as DrillKey), String(value)) : (value as string);
  }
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
  const drill = { settings, locate, nameOf };
  atFlags(() => checkDrill(drill));
  // Found wrong only in the last scenario, it would have cost a dozen bookings.
  if (settings.otherAccount) readStorageState(settings.otherAccount);
  return drill;
}
