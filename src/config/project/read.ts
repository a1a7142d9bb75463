import type { Path } from '../../model/path.ts';
import { resolveText } from '../../model/references.ts';
import { messageOf, usageError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { isObject, type Json, mapStrings } from '../../util/json.ts';
import { type Document, errorAt, locator } from '../document.ts';
import { importModule, loadError } from '../import-module.ts';
import { readDocument } from '../read-document.ts';
import { readText } from '../read-text.ts';
import { validate } from '../validate.ts';
import { type Config, configSchema } from './schema.ts';
import type { StepsSchema } from './suite.ts';

/** A config in code has no syntax tree here, so a path is located by searching the text for its keys. */
async function importDocument(file: string): Promise<Document> {
  const [text, name] = [readText(file), displayPath(file)];
  const exported = await importModule(file, 'invalid_config', text);
  let value: Json;
  try {
    value = JSON.parse(JSON.stringify(exported) ?? 'null') as Json;
  } catch (error) {
    throw loadError(file, 'invalid_config', error);
  }
  if (!isObject(value) || (!Object.keys(value).length && !/\bexports?\b/.test(text))) {
    throw usageError('invalid_config', `${name} must export its settings: export default { … }.`);
  }
  const at = locator(name, text);
  const locate = (path: Path): ReturnType<Document['locate']> => {
    let [start, length] = [0, 1];
    for (const key of path) {
      const found = typeof key === 'string' ? text.indexOf(key, start) : -1;
      if (found >= 0) [start, length] = [found, String(key).length];
    }
    return at([start, start + length]);
  };
  return { name, value, locate };
}

/** Fills in `${env.NAME}` only; other references belong to steps, servers or the shell. */
function fillVariables(document: Document): Json {
  return mapStrings(document.value, (text, path) => {
    // Steps fill in their own when they run, so a password is needed only then, and may hold `${`.
    if (path[0] === 'login' || (path[0] === 'states' && path[2] === 'setup')) return text;
    try {
      return text.replace(/(?<!\$)\$\{env\.[^{}]*\}/g, (reference) => resolveText(reference, {}));
    } catch (error) {
      throw errorAt(document.locate(path), messageOf(error), 'variable_missing');
    }
  });
}

export async function readConfig(file: string, steps: StepsSchema): Promise<{ config: Config; document: Document }> {
  const written = await (/\.[cm]?[jt]s$/i.test(file) ? importDocument(file) : readDocument(file));
  const document = { ...written, value: fillVariables(written) };
  return { config: validate(document, configSchema(steps)), document };
}
