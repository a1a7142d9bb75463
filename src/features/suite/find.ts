import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Project } from '../../config/project/load.ts';
import { usageError } from '../../util/errors.ts';
import { displayPath, pathExists } from '../../util/files.ts';
import { compareText } from '../../util/json.ts';

const DEFAULT_FILES = '**/*.webmcp.{yaml,yml,json}';

async function filesLike(pattern: string, cwd: string): Promise<string[]> {
  const { glob } = await import('tinyglobby');
  const options = { cwd, absolute: true, expandDirectories: false, ignore: ['**/node_modules/**'] };
  return (await glob(pattern, options)).map((file) => resolve(file)).sort(compareText);
}

/** A word that finds nothing is an error even beside others: a misspelt name must not drop a suite unseen. */
async function filesOf(word: string, dir: string): Promise<string[]> {
  const path = resolve(dir, word);
  const isFolder = pathExists(path) && statSync(path).isDirectory();
  if (!isFolder && (pathExists(path) || !/[*?{[]/.test(word))) return [path];
  const found = await (isFolder ? filesLike(DEFAULT_FILES, path) : filesLike(word.replaceAll('\\', '/'), dir));
  if (found.length) return found;
  const where = isFolder ? `${DEFAULT_FILES} in ${displayPath(path)}` : word;
  throw usageError(
    'no_tests',
    `No suite found: nothing fits ${where}. Name a file, or let "webmcp-proof init URL" write a first one.`,
  );
}

/** The suites that the words name (files, folders or globs), or else the config's, as absolute paths. */
export async function findSuites(words: readonly string[], { config, dir }: Project): Promise<string[]> {
  const lists = words.length
    ? words.map((word) => filesOf(word, process.cwd()))
    : (config.test?.files ?? ['.']).map((word) => filesOf(word, dir));
  return [...new Set((await Promise.all(lists)).flat())];
}
