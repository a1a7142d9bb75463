import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { tooLarge } from '../config/read-text.ts';
import type { Invoke } from '../session/protocol.ts';
import { usageError } from '../util/errors.ts';
import { isObject, type Json } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { LineSplitter } from '../util/lines.ts';
import { didYouMean } from '../util/suggest.ts';
import { show } from '../util/text.ts';
import { parseJsonText } from './json-argument.ts';

/** A line may use the names of `invoke`'s flags, of a call record, of a suite's step or of an MCP call. */
const NAME_KEYS = ['tool', 'toolName', 'call', 'name'];
const INPUT_KEYS = ['params', 'input', 'arguments'];
const KEYS = [...NAME_KEYS, ...INPUT_KEYS, 'frame', 'frameId', 'timeout', 'validate', 'id'];

/** Each line as soon as it has come, so that a program can read an answer before it sends the next call. */
export async function* standardInputLines(): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  const splitter = new LineSplitter();
  for await (const piece of process.stdin as AsyncIterable<Buffer>) {
    decoder ??= new TextDecoder(getBOMEncoding(piece) ?? 'utf-8');
    yield* splitter.push(decoder.decode(piece, { stream: true }));
    if (splitter.rest.length > LIMITS.fileBytes) throw tooLarge('A line of standard input');
  }
  yield splitter.rest;
}

export async function readCallLine(text: string, number: number): Promise<Invoke & { id?: Json }> {
  const line = await parseJsonText(text, `line ${number}`);
  const wrong = (what: string): Error =>
    usageError('usage', `Line ${number} ${what} Write it like {"tool": "search", "params": {"topic": "design"}}.`);
  if (!isObject(line)) throw wrong('is not a JSON object.');
  const unknown = Object.keys(line).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) throw wrong(`has the unknown key ${show(unknown, 60)}.${didYouMean(unknown, KEYS)}`);
  const given = (keys: string[]): Json[] => keys.flatMap((key) => (line[key] === undefined ? [] : [line[key]]));
  const [[tool, ...tools], [input = {}, ...inputs], [frameId]] = [NAME_KEYS, INPUT_KEYS, ['frame', 'frameId']].map(
    given,
  ) as [Json[], Json[], Json[]];
  const { timeout: timeoutMs, validate, id } = line;
  if (typeof tool !== 'string' || tools.length) throw wrong('must name one tool.');
  if (!isObject(input) || inputs.length) throw wrong('must have one object as its params.');
  if (frameId !== undefined && typeof frameId !== 'string') throw wrong('has a frame that is not a string.');
  if (timeoutMs !== undefined && !(typeof timeoutMs === 'number' && timeoutMs > 0))
    throw wrong('has a timeout that is not a number above 0.');
  if (validate !== undefined && typeof validate !== 'boolean') throw wrong('has a validate that is not true or false.');
  return { tool, input, id, frameId, ...(timeoutMs && { timeoutMs }), ...(validate !== undefined && { validate }) };
}
