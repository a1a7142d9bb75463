import type { Tool } from '../../model/records.ts';
import { schemaNodes } from '../../schema/walk.ts';
import { isIdempotencyKey } from '../../semantics/idempotency-keys.ts';
import { isObject, type Json } from '../../util/json.ts';
import { termsOf } from '../../util/words.ts';

const IDENTIFIER = /^(id|sku|slug|code|ref|reference|number|handle|name)$/;
const MOST_PER_OUTPUT = 300;

const isIdentifier = (name: string): boolean => IDENTIFIER.test(termsOf(name).at(-1) ?? '');

/** Whether a tool takes something that only the site can know, such as a product's id. */
export function takesIdentifier({ inputSchema }: Tool): boolean {
  return schemaNodes(inputSchema).some(({ property, schema }) => property && !schema.enum && isIdentifier(property));
}

interface Entry {
  value: string | number;
  key: string[];
  /** The words of the tool that gave it, and of the keys above it. */
  context: string[];
}

/** Identifiers from tools' answers. With a made-up id, a probe gets no further than "not found". */
export class KnownValues {
  readonly #entries: Entry[] = [];

  learn(toolName: string, output: Json): void {
    const queue: [Json, string[]][] = [[output, termsOf(toolName)]];
    for (const [value, context] of queue) {
      if (queue.length > MOST_PER_OUTPUT) break;
      if (Array.isArray(value) && value[0] !== undefined) queue.push([value[0], context]);
      for (const [key, item] of isObject(value) ? Object.entries(value).slice(0, MOST_PER_OUTPUT) : []) {
        const plain = typeof item === 'number' || (typeof item === 'string' && item !== '' && item.length <= 100);
        if (!plain) queue.push([item, [...context, ...termsOf(key)]]);
        else if (isIdentifier(key)) this.#entries.push({ value: item, key: termsOf(key), context });
      }
    }
  }

  /** Values for a parameter of a tool, the likeliest first. */
  for(toolName: string, parameter: string): (string | number)[] {
    if (isIdempotencyKey(parameter)) return [];
    const wanted = termsOf(parameter);
    const nouns = wanted.length > 1 ? wanted.slice(0, -1) : termsOf(toolName).slice(1);
    const score = ({ key, context }: Entry): number => {
      if (key.at(-1) !== wanted.at(-1)) return 0;
      const related = nouns.some((noun) => key.includes(noun) || context.includes(noun));
      const same = key.join() === wanted.join();
      return Number(same && key.length > 1) * 4 + Number(related) * 2 + Number(same || key.join() === 'id');
    };
    const ranked = this.#entries.filter(score).sort((a, b) => score(b) - score(a));
    return [...new Set(ranked.map(({ value }) => value))];
  }
}
