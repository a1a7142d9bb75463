import { displayPath } from '../util/files.ts';
import type { Document } from './document.ts';
import { readText } from './read-text.ts';

/** Parses JSON or YAML, by the ending of its name. Only the parser that is needed is loaded. */
export async function parseText(text: string, name: string): Promise<Document> {
  if (/\.jsonc?$/i.test(name)) return (await import('./parse-json.ts')).parseJsonDocument(text, name);
  return (await import('./parse-yaml.ts')).parseYamlDocument(text, name);
}

export const readDocument = async (file: string): Promise<Document> => parseText(readText(file), displayPath(file));
