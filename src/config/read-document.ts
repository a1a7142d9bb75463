import { displayPath } from '../util/files.ts';
import type { Document } from './document.ts';
import { readText } from './read-text.ts';

/** Reads a JSON or YAML file, by its ending. Only the parser that is needed is loaded. */
export async function readDocument(file: string): Promise<Document> {
  const text = readText(file);
  const name = displayPath(file);
  if (/\.jsonc?$/i.test(file)) return (await import('./parse-json.ts')).parseJsonDocument(text, name);
  return (await import('./parse-yaml.ts')).parseYamlDocument(text, name);
}
