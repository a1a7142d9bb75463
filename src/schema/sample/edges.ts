// The values at the edge of what a schema allows, and those just past it.

import type { Json } from '../../util/json.ts';
import { phraseOf } from '../../util/words.ts';
import { flatten, typeOf } from '../flatten.ts';
import { listAt, numberAt } from '../walk.ts';
import { markupTexts } from './markup.ts';
import { rangeOf, roundOff } from './numbers.ts';
import type { Slot } from './slots.ts';
import { fitLength, impliedFormat, MAX_TEXT_LENGTH } from './texts.ts';
import { fits, MAX_ITEMS, makeList, makeValue, type SampleContext } from './values.ts';

/** What people really type, and what trips code that builds a pattern, a selector or Base64 from it. */
const EDGE_CASE_TEXT = "Zoë's 日本 (50% [a+";
/** Past this, a bound is only what a schema library writes for "any integer". */
const HUGE = 1e9;
/** At its maximum, such a parameter makes a sound tool wait. */
export const DURATION = /\b(ms|millis(econds)?|sec(ond)?s?|minutes?|delay|wait|timeout|duration|sleep)\b/;

function allowedNumbers({ name, schema }: Slot): number[] {
  const { least, most } = rangeOf(schema);
  const highest = DURATION.test(phraseOf(name)) ? undefined : most;
  return [least, highest, 0, -1].filter((value): value is number => value !== undefined && Math.abs(value) < HUGE);
}

function allowedTexts({ name, schema }: Slot): string[] {
  // Where the description asks for a date, an agent does not send "".
  if (schema.format || impliedFormat(name, schema)) return [];
  const longest = numberAt(schema.maxLength);
  const texts = [fitLength('', schema), fitLength(EDGE_CASE_TEXT, schema)];
  if (longest && longest <= MAX_TEXT_LENGTH) texts.push('x'.repeat(Math.max(0, longest)));
  return texts.filter((text) => !schema.pattern || fits(text, { pattern: schema.pattern }));
}

/** Other values that this place should take; `undefined` leaves it out. */
export function allowedValues(slot: Slot, context: SampleContext): (Json | undefined)[] {
  const { name, schema, written, path } = slot;
  const values: (Json | undefined)[] = [];
  const type = typeOf(schema);
  if (schema.enum) {
    const choices = listAt(schema.enum);
    values.push(choices.at(-1), ...choices);
  } else if (type === 'boolean') values.push(false, true);
  else if (type === 'number' || type === 'integer') values.push(...allowedNumbers(slot));
  else if (type === 'string') values.push(...allowedTexts(slot));
  else if (type === 'array') {
    const lengths = [numberAt(schema.minItems) ?? 0, Math.min(numberAt(schema.maxItems) ?? 2, MAX_ITEMS)];
    values.push(...lengths.map((length) => makeList(name, schema, context, length, path.length)));
  }
  const lastBranch = flatten(written, context.root, (count) => count - 1);
  if (typeOf(lastBranch) !== type || type === 'object') values.push(makeValue(name, lastBranch, context, path.length));
  if (listAt(schema.type).includes('null')) values.push(null);
  if (!slot.required && typeof path.at(-1) === 'string') values.splice(1, 0, undefined);
  return values;
}

/** Values that this place should not take. They are unusual, so that they can be recognised in a request. */
export function forbiddenValues(
  { name, schema, path, value, required }: Slot,
  context: SampleContext,
): (Json | undefined)[] {
  const values: (Json | undefined)[] = [];
  const type = typeOf(schema);
  if (type === 'number' || type === 'integer') {
    const { least, most } = rangeOf(schema);
    if (least !== undefined && Math.abs(least) < HUGE) values.push(roundOff(least - 4711));
    if (most !== undefined && Math.abs(most) < HUGE && !DURATION.test(phraseOf(name)))
      values.push(roundOff(most + 4711));
    if (schema.enum) values.push(4711);
    if (typeof value === 'number') values.push(roundOff(value + 0.4711));
    values.push('not-a-number');
  } else if (type === 'string') {
    const longest = numberAt(schema.maxLength);
    values.push('not-allowed!');
    if (schema.enum || schema.pattern || schema.format) values.push(markupTexts(0).at(-1));
    if (longest !== undefined && longest >= 0 && longest < 50 * MAX_TEXT_LENGTH) values.push('z'.repeat(longest + 1));
    values.push('z'.repeat(Math.max(0, Math.min(MAX_TEXT_LENGTH, (numberAt(schema.minLength) ?? 0) - 1))), 47114711);
  } else if (type === 'array') {
    const most = numberAt(schema.maxItems);
    if (most !== undefined && most < MAX_ITEMS) values.push(makeList(name, schema, context, most + 1, path.length));
    values.push([], 'not-a-list');
  } else values.push(`not-${type === 'object' ? 'an' : 'a'}-${type}`);
  return required ? [...values, undefined] : values;
}
