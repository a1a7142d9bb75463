// Finds the numbers at which a tool's answer turns, such as the total from which shipping is free. A test on both
// sides of one notices a `<` that became `<=`.
import { typeOf } from '../../schema/flatten.ts';
import { DURATION } from '../../schema/sample/edges.ts';
import { rangeOf } from '../../schema/sample/numbers.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { phraseOf } from '../../util/words.ts';
import { maskedContent } from '../content/pattern.ts';

const MOST = { span: 200, thresholds: 3 };

/** The whole numbers on both sides of the lowest thresholds. `ask` gives undefined where there is no real answer. */
export async function aroundThresholds(
  name: string,
  schema: JsonObject,
  ask: (value: number) => Promise<Json | undefined>,
  ids: ReadonlySet<string>,
): Promise<number[]> {
  // A tool may wait for as long as such a parameter says.
  if (!/number|integer/.test(typeOf(schema) ?? '') || schema.enum || DURATION.test(phraseOf(name))) return [];
  const { least = 1, most = Infinity } = rangeOf(schema);
  let from = Math.max(1, Math.ceil(least));
  const last = Math.min(from + MOST.span, Math.floor(most));
  const answers = new Map<number, string>();
  const answerTo = async (value: number): Promise<string> => {
    if (!answers.has(value)) answers.set(value, maskedContent(await ask(value), ids));
    return answers.get(value) as string;
  };
  // An answer that quotes the number is still the same answer.
  const areAlike = async (a: number, b: number): Promise<boolean> => {
    const quoted = new RegExp(`(?<!\\d)(${a}|${b})(?!\\d)`, 'g');
    return (await answerTo(a)).replace(quoted, '') === (await answerTo(b)).replace(quoted, '');
  };
  // Where each call changes the next one's answer, every number would look like a threshold.
  if (from >= last || (await answerTo(from)) !== maskedContent(await ask(from), ids)) return [];

  const found = new Set<number>();
  for (let count = 0; count < MOST.thresholds && !(await areAlike(from, last)); count++) {
    let [below, above] = [from, last];
    while (above - below > 1) {
      // Most thresholds are low, so the steps grow before they are halved.
      const next = Math.min(2 * below - from + 1, (below + above) >> 1);
      if (await areAlike(from, next)) below = next;
      else above = next;
    }
    // An answer that changes with every number, as a price does with the quantity, has no threshold to find.
    // Its rate may change on the way, which the highest number shows.
    if (count > 0 && below === from) return [...found, last];
    found.add(below).add(above);
    from = above;
  }
  return [...found];
}
