import { existsSync, lstatSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { environmentError, messageOf, type ProofError, systemCode, usageError } from './errors.ts';

/** A path as messages show it: relative where it lies below the working folder. */
export function displayPath(file: string): string {
  const path = relative(process.cwd(), resolve(file));
  return (path && !path.startsWith('..') ? path : resolve(file)).split(sep).join('/');
}

export function writeError(file: string, error: unknown): ProofError {
  const name = displayPath(file);
  switch (systemCode(error)) {
    case 'ENOSPC':
    case 'EDQUOT':
    case 'EFBIG':
      return environmentError('disk_full', `Cannot write ${name}: the disk is full. Free some space and run it again.`);
    case 'EISDIR':
    case 'ENOTDIR':
    case 'EEXIST':
      return usageError('cannot_write', `Cannot write ${name}: a folder or file is in the way. Choose another path.`);
    default:
      return environmentError('cannot_write', `Cannot write ${name}: ${messageOf(error)}. Choose a writable path.`);
  }
}

/** Writes a file atomically, creating its folder first. */
export function writeFileAtomic(file: string, content: string | Uint8Array, mode?: number): void {
  let temporary = '';
  try {
    const found = statSync(file, { throwIfNoEntry: false });
    // Renaming would replace a device such as /dev/stdout, or a symlink, instead of writing to it.
    if (found && !found.isFile()) return writeFileSync(file, content);
    const target = found ? realpathSync(file) : file;
    temporary = `${target}.${process.pid}.tmp`;
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(temporary, content, { mode });
    renameSync(temporary, target);
  } catch (error) {
    if (existsSync(temporary)) rmSync(temporary);
    throw writeError(file, error);
  }
}

/** A folder under the project's `.webmcp-proof`, which tells git to ignore it. */
export function outputFolder(projectDir: string, name: string): string {
  const root = join(projectDir, '.webmcp-proof');
  const folder = join(root, name);
  if (!existsSync(join(root, '.gitignore'))) writeFileAtomic(join(root, '.gitignore'), '*\n');
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw writeError(folder, error);
  }
  return folder;
}

/** The relative path from a folder, with forward slashes and a leading `./` or `../`. */
export function pathFrom(from: string, to: string): string {
  const path = relative(from, to);
  return isAbsolute(path) ? path : `./${path.split(sep).join('/')}`.replace(/^\.\/(?=\.\.\/)/, '');
}

/** Like `existsSync`, but a dangling symlink counts too. */
export function pathExists(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}
