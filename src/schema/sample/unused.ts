import type { Json } from '../../util/json.ts';
import { seededRandom } from './random.ts';
import type { Slot } from './slots.ts';
import { impliedFormat, matchingText } from './texts.ts';
import { fits } from './values.ts';

/** `text` with its last letters and digits replaced by others of their class, so that it keeps its format. */
function withOtherEnding(text: string, serial: number): string {
  const random = seededRandom(`unused:${serial}`);
  return text.replace(/[\da-z]{1,5}(?=[^\da-z]*$)/i, (ending) =>
    ending.replace(/./g, (character) => {
      if (/\d/.test(character)) return String(random(5, 9));
      const letter = 'abcdef'.charAt(random(0, 5));
      return character === character.toLowerCase() ? letter : letter.toUpperCase();
    }),
  );
}

/**
 * A value like the slot's own that no site is likely to have seen, and another one for each `serial`. Undefined if
 * the schema leaves no room for one.
 */
export function unusedValue(
  { name, value, schema }: Pick<Slot, 'name' | 'value' | 'schema'>,
  serial: number,
): Json | undefined {
  const number = 904_711 + serial;
  const { default: _, ...rules } = schema;
  const options: (Json | undefined)[] = typeof value === 'number' ? [number] : [];
  if (typeof value === 'string') {
    const format = schema.format ?? impliedFormat(name, schema);
    // A date or a currency with another ending is not unused but wrong.
    if (format && format !== 'email' && format !== 'uuid') return undefined;
    if (format !== 'uuid') options.push(value.replace(/(?=@)|$/, String(number)));
    options.push(withOtherEnding(value, serial));
    if (typeof schema.pattern === 'string') options.push(matchingText(schema.pattern, seededRandom(`${number}`), 6));
  }
  return options.find((option) => option !== undefined && option !== value && fits(option, rules));
}
