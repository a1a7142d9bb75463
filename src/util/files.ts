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
      return environmentError('cannot_write', `Cannot write ${name}: ${messageOf(error)}. Choose a writable place.`);
  }
}

/** Writes a file whole or not at all, making its folder first. */
export function writeWhole(file: string, content: string | Uint8Array, mode?: number): void {
  let draft = '';
  try {
    const found = statSync(file, { throwIfNoEntry: false });
    // Renaming would replace a device such as /dev/stdout, or a link, instead of writing to it.
    if (found && !found.isFile()) return writeFileSync(file, content);
    const target = found ? realpathSync(file) : file;
    draft = `${target}.${process.pid}.tmp`;
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(draft, content, { mode });
    renameSync(draft, target);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw writeError(file, error);
  }
}

/** A folder under the project's `.webmcp-proof`, which tells git to ignore it. */
export function outputFolder(projectDir: string, name: string): string {
  const root = join(projectDir, '.webmcp-proof');
  const folder = join(root, name);
  if (!existsSync(join(root, '.gitignore'))) writeWhole(join(root, '.gitignore'), '*\n');
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw writeError(folder, error);
  }
  return folder;
}

/** A path as a file in `from` writes it. */
export function pathFrom(from: string, to: string): string {
  const path = relative(from, to);
  return isAbsolute(path) ? path : `./${path.split(sep).join('/')}`.replace(/^\.\/(?=\.\.\/)/, '');
}

/** Whether something has this name. A link that leads nowhere counts too. */
export function isTaken(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}
