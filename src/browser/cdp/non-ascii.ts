// Chromium's WebMCP domain reads the bytes of a Latin-1 string as UTF-8 when it parses a schema or an answer. So JSON
// with "é" or "£", and nothing beyond U+00FF, is dropped or passed on unparsed, and the garbled "Ã©" arrives as "é".
// Only the protocol is affected: the page's own API, and so a real agent, gets the true value.
import { type Json, tryParseJson } from '../../util/json.ts';

/** Whether the browser may have dropped or changed this schema. */
export function mayBeMisread(schema: unknown): boolean {
  return schema === undefined || /[^\0-\x7f]/.test(JSON.stringify(schema));
}

/** The output as the browser gives it for any other text. `sent` is what the probe saw the tool return. */
export function repairOutput(output: Json, sent: string | undefined): Json {
  const text = sent ?? output;
  if (typeof text !== 'string' || !/[\x80-\xff]/.test(text) || /[^\0-\xff]/.test(text)) return output;
  const parsed = tryParseJson(text);
  return parsed === undefined ? text : parsed;
}

/** `WebMCP.invokeTool` rejects such input, so the call must start in the page. */
export function hasNonAsciiKey(input: Json): boolean {
  if (typeof input !== 'object' || input === null) return false;
  return Object.entries(input).some(([key, item]) => /[^\0-\x7f]/.test(key) || hasNonAsciiKey(item));
}
