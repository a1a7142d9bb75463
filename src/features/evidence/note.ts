// An exit code does not say whose it is. Inside a gate, a command that fails leaves a note, so that `verify` can tell
// our "the environment was not ready" from another program's 3.
import { join } from 'node:path';
import { RUN_DIR_VARIABLE } from '../../runtime/run-file.ts';
import type { Redactor } from '../../semantics/redact.ts';
import type { ProofError } from '../../util/errors.ts';
import { writeFileAtomic } from '../../util/files.ts';
import { isObject, tryParseJson } from '../../util/json.ts';

export const NOTE_SUFFIX = '.note.json';

export interface Note {
  exitCode: number;
  message: string;
}

export function writeNote({ exitCode, message }: ProofError, redactor: Redactor): void {
  const folder = process.env[RUN_DIR_VARIABLE];
  const note = { formatVersion: 1, exitCode, message: redactor.text(message) };
  try {
    if (folder) writeFileAtomic(join(folder, `${Date.now()}-${process.pid}${NOTE_SUFFIX}`), JSON.stringify(note));
  } catch {
    // Without its note the gate counts as failed, which is safe.
  }
}

export function parseNote(text: string): Note | undefined {
  const note = tryParseJson(text);
  if (!isObject(note) || typeof note.exitCode !== 'number' || typeof note.message !== 'string') return undefined;
  return { exitCode: note.exitCode, message: note.message };
}
