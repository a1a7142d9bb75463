import { ProofError, usageError } from '../util/errors.ts';
import { isObject, type Json, type JsonObject, nestsDeeperThan, tryParseJson } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { show } from '../util/text.ts';

async function readStandardInput(): Promise<string> {
  const { decodeText, tooLarge } = await import('../config/read-text.ts');
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of process.stdin as AsyncIterable<Buffer>) {
    size += piece.length;
    if (size > LIMITS.fileBytes) throw tooLarge('Standard input');
    pieces.push(piece);
  }
  return decodeText(Buffer.concat(pieces), 'Standard input');
}

/** JSON as people write it. The forgiving parser loads only for text that is more than plain, compact JSON. */
export async function parseJsonText(text: string, name: string): Promise<Json> {
  const plain = tryParseJson(text);
  const safe = plain !== undefined && !nestsDeeperThan(plain, LIMITS.nesting) && !/\d{16}/.test(text);
  // Equal length rules out a doubled key and a number out of range, which JSON.parse takes in silence.
  if (safe && JSON.stringify(plain).replace(/\s/g, '').length === text.replace(/\s/g, '').length) return plain;
  try {
    return (await import('../config/parse-json.ts')).parseJsonDocument(text, name).value;
  } catch (error) {
    throw error instanceof ProofError ? usageError('invalid_json', error.message, error.data) : error;
  }
}

/** A flag such as `--params`: a JSON object, `@FILE`, or `-` for standard input. */
export async function readObjectArgument(flag: string, given: string): Promise<JsonObject> {
  const file = given.startsWith('@') ? given.slice(1) : undefined;
  const text = file
    ? (await import('../config/read-text.ts')).readText(file)
    : given === '-'
      ? await readStandardInput()
      : given;
  const value = await parseJsonText(text, file ?? flag);
  if (isObject(value)) return value;
  throw usageError('webmcp_invalid_input', `${flag} must be a JSON object like '{"id": 1}', not ${show(value, 60)}.`);
}
