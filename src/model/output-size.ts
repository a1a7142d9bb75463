import type { Json } from '../util/json.ts';

/** The characters that a model reads. Pictures and sound do not reach it as text. */
export function outputChars(output: Json): number {
  return JSON.stringify(output, function (this: { type?: unknown }, key, value: unknown) {
    return key === 'data' && (this.type === 'image' || this.type === 'audio') ? '' : value;
  }).length;
}
