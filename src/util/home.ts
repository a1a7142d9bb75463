import { chmodSync, lstatSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { environmentError } from './errors.ts';
import { writeError } from './files.ts';

/** Where this user's sessions and journals live, the same from any working folder. */
export function homeFolder(): string {
  return resolve(process.env.WEBMCP_PROOF_HOME || join(homedir(), '.webmcp-proof'));
}

/** Makes sure that a folder exists and that only this user can access it. */
export function makePrivate(folder: string): string {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw writeError(folder, error);
  }
  const found = lstatSync(folder);
  if (process.getuid && (!found.isDirectory() || found.uid !== process.getuid())) {
    throw environmentError(
      'unsafe_folder',
      `${folder} is not a folder owned by the current user. Set WEBMCP_PROOF_HOME to one that is.`,
    );
  }
  if (process.getuid && found.mode & 0o077) chmodSync(folder, 0o700);
  return folder;
}
