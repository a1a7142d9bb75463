// Tells the files that verify wrote from others of the same name, so that it replaces only its own.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { usageError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { isObject, tryParseJson } from '../../util/json.ts';
import { listOf } from '../../util/text.ts';
import { EVIDENCE_FILE } from './files.ts';

/** Git on Windows would change line endings, and with them the digests. It also marks the folder as ours. */
export const GIT_ATTRIBUTES = { name: '.gitattributes', text: '* -text linguist-generated\n' };

/** All that `verify` ever puts into its folder, besides that mark. */
export const GENERATED_ENTRIES = [EVIDENCE_FILE, 'gates', 'repeat', 'report.html', 'summary.md'];

function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

function isOurs(folder: string): boolean {
  const found = tryParseJson(textOf(join(folder, EVIDENCE_FILE)));
  // An interrupted run leaves no evidence file, and a merge conflict leaves one that is not JSON.
  if (found === undefined) return textOf(join(folder, GIT_ATTRIBUTES.name)) === GIT_ATTRIBUTES.text;
  return isObject(found) && ['formatVersion', 'gates', 'digest'].every((key) => key in found);
}

/**
 * Throws if publishing would replace something that verify did not write. A folder that is `exclusive` may hold
 * nothing else, since changes in it never make evidence stale.
 */
export function requireOwnFolder(folder: string, exclusive: boolean): void {
  if (!existsSync(folder)) return;
  const written = [...GENERATED_ENTRIES, GIT_ATTRIBUTES.name];
  const ours = isOurs(folder);
  const foreign = readdirSync(folder).filter((name) =>
    written.includes(name) ? !ours : exclusive && !name.startsWith('.'),
  );
  if (!foreign.length) return;
  throw usageError(
    'foreign_evidence',
    `${displayPath(folder)} holds ${listOf(foreign, 5)}, which webmcp-proof verify did not write. Nothing was replaced. ` +
      'Move that away, or choose an empty folder with evidence.folder in the config.',
  );
}
