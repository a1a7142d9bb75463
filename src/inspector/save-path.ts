// Saved files stay inside the project and never overwrite another.
import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { systemCode, usageError } from '../util/errors.ts';
import { pathExists, writeError } from '../util/files.ts';

const isInside = (folder: string, path: string): boolean => {
  const fromFolder = relative(folder, path);
  return !isAbsolute(fromFolder) && fromFolder.split(sep)[0] !== '..';
};

const EXISTS = 'already exists. Choose another name.';

/** Why `file`, a path from the project's folder, cannot be created. */
export function savePathError(
  folder: string,
  file: string,
  extension: { pattern: RegExp; advice: string },
): string | undefined {
  if (!/^[^\p{Cc}<>"|?*]+$/u.test(file) || !extension.pattern.test(file)) return extension.advice;
  const path = resolve(folder, file);
  let nearest = dirname(path);
  while (!pathExists(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  // A symlink may point outside.
  if (!isInside(folder, path) || !existsSync(nearest) || !isInside(realpathSync(folder), realpathSync(nearest))) {
    return `${file} is outside the project. Choose a path in ${folder}.`;
  }
  if (
    relative(folder, path)
      .split(sep)
      .some((part) => part.startsWith('.') || part === 'node_modules')
  ) {
    return 'Files in hidden folders and node_modules are not found by test runs. Choose another path.';
  }
  return pathExists(path) ? `${file} ${EXISTS}` : undefined;
}

export function writeNew(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
  } catch (error) {
    throw writeError(path, error);
  }
  try {
    writeFileSync(path, text, { flag: 'wx' });
  } catch (error) {
    if (systemCode(error) === 'EEXIST') throw usageError('cannot_write', `${path} ${EXISTS}`);
    if (pathExists(path)) rmSync(path);
    throw writeError(path, error);
  }
}
