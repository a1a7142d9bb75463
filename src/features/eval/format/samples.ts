// Input that fits a case's `arguments`, for replays without a model.
import RandExp from 'randexp';
import { isConstraint, matches } from '../../../model/match.ts';
import { isObject, type Json, type JsonObject } from '../../../util/json.ts';
import { compilePattern } from '../../../util/regex.ts';

const BY_TYPE: Record<string, Json> = { number: 1, integer: 1, boolean: true, array: [], object: {}, null: null };
const MAX_DRAWS = 10_000;

/** The shortest text, with a space for each wildcard between words. */
function textLike(pattern: string): string[] {
  try {
    const { source, flags } = compilePattern(pattern);
    const maker = new RandExp(source.replace(/(?<!\\)\.[*+]\??/g, ' '), flags);
    let draws = 0;
    maker.randInt = (least) => {
      if (least > MAX_DRAWS || draws++ > MAX_DRAWS) throw new RangeError('The pattern makes too much text');
      return least;
    };
    const text = maker.gen();
    return [text.trim() || 'sample', text];
  } catch {
    return [];
  }
}

function candidates(constraint: JsonObject, key: string): (Json | undefined)[] {
  const { $exact, $oneOf, $contains, $pattern, $gt, $gte, $lt, $lte, $type, $some, $every, $length } = constraint;
  const [low, high] = [$gt ?? $gte, $lt ?? $lte];
  const item = $some ?? $every;
  const size = typeof $length === 'number' && $length <= MAX_DRAWS ? $length : 1;
  const tomorrow = new Date(Date.now() + 86_400_000).toISOString().slice(0, 10);
  return [
    $exact,
    ...(Array.isArray($oneOf) ? $oneOf.map((choice) => sampleFor(choice, key)) : []),
    ...(typeof $pattern === 'string' ? textLike($pattern) : []),
    $contains,
    $gte,
    $lte,
    ...(typeof low === 'number' ? [Math.floor(low) + 1] : []),
    ...(typeof high === 'number' ? [Math.ceil(high) - 1] : []),
    ...(typeof low === 'number' && typeof high === 'number' ? [(low + high) / 2] : []),
    ...(item === undefined ? [] : [Array(Math.max(0, size)).fill(sampleFor(item, key) ?? null)]),
    ...(/date/i.test(key) ? [tomorrow] : []),
    'sample',
    BY_TYPE[String($type)],
  ];
}

/** A value that matches the pattern, or undefined if none was found. References stay as they are. */
export function sampleFor(pattern: Json, key = ''): Json | undefined {
  if (Array.isArray(pattern)) {
    const items = pattern.map((item) => sampleFor(item, key));
    return items.includes(undefined) ? undefined : (items as Json[]);
  }
  if (!isObject(pattern)) return pattern;
  if (isConstraint(pattern)) {
    const fits = (value: Json | undefined): boolean => value !== undefined && matches(value, pattern);
    return candidates(pattern as JsonObject, key).find(fits);
  }
  const entries = Object.entries(pattern as JsonObject)
    .filter(([, item]) => !(isObject(item) && item.$absent === true))
    .map(([name, item]) => [name, sampleFor(item, name)]);
  return entries.some(([, value]) => value === undefined) ? undefined : Object.fromEntries(entries);
}
