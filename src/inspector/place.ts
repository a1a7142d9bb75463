// Where a saved file may go: into the project, and over nothing.
import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { systemCode, usageError } from '../util/errors.ts';
import { isTaken, writeError } from '../util/files.ts';

const isInside = (folder: string, path: string): boolean => {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
};

const TAKEN = 'exists already, and nothing is overwritten. Choose another name.';

/** Why `file`, a path from the project's folder, cannot be made. */
export function obstacleTo(
  folder: string,
  file: string,
  ending: { pattern: RegExp; advice: string },
): string | undefined {
  if (!/^[^\p{Cc}<>"|?*]+$/u.test(file) || !ending.pattern.test(file)) return ending.advice;
  const path = resolve(folder, file);
  let nearest = dirname(path);
  while (!isTaken(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  // A link may lead out.
  if (!isInside(folder, path) || !existsSync(nearest) || !isInside(realpathSync(folder), realpathSync(nearest))) {
    return `${file} lies outside the project. Choose a place in ${folder}.`;
  }
  if (
    relative(folder, path)
      .split(sep)
      .some((part) => part.startsWith('.') || part === 'node_modules')
  ) {
    return 'Hidden folders and node_modules are not searched or kept. Choose another place.';
  }
  return isTaken(path) ? `${file} ${TAKEN}` : undefined;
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
    if (systemCode(error) === 'EEXIST') throw usageError('cannot_write', `${path} ${TAKEN}`);
    if (isTaken(path)) rmSync(path);
    throw writeError(path, error);
  }
}
