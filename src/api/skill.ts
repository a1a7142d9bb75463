// The skill for coding agents. skills/webmcp-proof/SKILL.md ships in the package, so it matches the installed version.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { displayPath, writeFileAtomic } from '../util/files.ts';
import { packageFile, packageVersion } from '../util/package.ts';
import { oneLine } from '../util/text.ts';
import type { Outcome } from './operation.ts';

const NAME = 'webmcp-proof';
/** Claude Code reads the second; Codex, Cursor, Copilot and Gemini CLI read the first. */
const SKILL_FOLDERS = ['.agents/skills', '.claude/skills'];

function skillText(): string {
  const text = readFileSync(packageFile(`skills/${NAME}/SKILL.md`), 'utf8');
  return text.replace(/\r?\n---\r?\n/, `\nmetadata:\n  version: "${packageVersion()}"\n---\n`);
}

export function showSkill(): Outcome {
  const text = skillText();
  return { data: { name: NAME, version: packageVersion(), text }, text };
}

/** A skill lives in a folder with its name. A different file that is there is kept beside it, as it may hold edits. */
function installInto(skills: string, text: string): { file: string; backup?: string } {
  const file = join(skills, basename(resolve(skills)) === NAME ? '' : NAME, 'SKILL.md');
  const old = existsSync(file) ? readFileSync(file, 'utf8') : text;
  const backup = old === text ? undefined : `${file}.bak`;
  if (backup) writeFileAtomic(backup, old);
  writeFileAtomic(file, text);
  return { file: displayPath(file), backup: backup && displayPath(backup) };
}

/** Writes the skill into a folder of skills; without one, into those of the project that agents read. */
export function installSkill(folder: string | undefined): Outcome {
  const text = skillText();
  const files = (folder ? [folder] : SKILL_FOLDERS).map((skills) => installInto(skills, text));
  const lines = files.map(({ file, backup }) => `Wrote ${file}${backup ? `; the old file is now ${backup}` : ''}`);
  return { data: { name: NAME, version: packageVersion(), files }, text: lines.map(oneLine).join('\n') };
}
