import { messageOf, usageError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { readText } from './read-text.ts';

/**
 * Runs a user's JavaScript or TypeScript file, and returns its default export or else its named exports. Nothing is
 * cached, so a process that keeps running sees each edit. A file that does not load is an exit-2 error with `code`.
 */
export async function importModule(file: string, code: string, text: string = readText(file)): Promise<unknown> {
  try {
    const jiti = (await import('jiti')).createJiti(import.meta.url, { fsCache: false, moduleCache: false });
    const module = await jiti.evalModule(text, { filename: file, async: true, forceTranspile: true });
    return await ((module as { default?: unknown }).default ?? module);
  } catch (error) {
    throw loadError(file, code, error);
  }
}

export function loadError(file: string, code: string, error: unknown): Error {
  return usageError(code, `${displayPath(file)} could not be loaded: ${messageOf(error).split('\nRequire stack')[0]}`);
}
