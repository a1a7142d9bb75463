// What a test expects of a recorded call. One recording cannot show which values change, so this guesses, and says how.

import type { CallRecord } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import type { Redactor } from '../../semantics/redact.ts';
import { type Json, type JsonObject, jsonType, own } from '../../util/json.ts';
import { listOf } from '../../util/text.ts';
import { phraseOf, termsOf } from '../../util/words.ts';
import type { Binder } from '../binder.ts';
import { isVolatileNumber, isVolatileText, volatileSpans } from '../content/volatile.ts';
import { literal } from '../syntax.ts';
import { isCommon } from '../values.ts';

const MOST = { fields: 10, depth: 3, chars: 100 };
/** Fields that change with what other people do. */
const SHARED_NAME = /\b(count|total|left|remaining|stock|balance|time|version)$/;
/** Any date or time of day, long numbers and long fractions: one recording cannot show that they are facts. */
const DOUBTFUL_TEXT = /\d{4}-\d\d-\d\d|\d:\d\d|\b20\d\d\b|\d{6}|\.\d{4}/;
const ID_WORD = /^(id|uuid|ref|reference|number|key|slug|nonce)$/;
/** Up to four words, each of which something follows. */
const OPENING = /^(?:\p{L}+[,:.!]? ){1,4}/u;

export interface ExpectationContext {
  redactor: Redactor;
  binder: Binder;
  /** False checks types alone. */
  pins: boolean;
  /** This step or an earlier one may have created something, which gets another id on each run. */
  created: boolean;
  /** This step or an earlier one may have written, so the next run starts from other numbers. */
  wrote: boolean;
}

const isDoubtful = (text: string): boolean => DOUBTFUL_TEXT.test(text) || isVolatileText(text);
const isIdField = (name: string): boolean => ID_WORD.test(termsOf(name).at(-1) ?? '');

function isStable(value: Json, name: string, { redactor, binder, created, wrote }: ExpectationContext): boolean {
  const text = String(value);
  if (text.length > MOST.chars || redactor.value(text, [name]) !== text) return false;
  if (SHARED_NAME.test(phraseOf(name)) || isVolatileNumber(typeof value === 'number' ? value : 0, name)) return false;
  if (binder.isLiteral(value) && !DOUBTFUL_TEXT.test(text)) return true;
  if (isDoubtful(text) || (wrote && /\d/.test(text))) return false;
  return !created || !(isIdField(name) || (typeof value === 'string' && /\d{3}/.test(text)));
}

/** The first words of an answer in prose, which tell it from a complaint. */
function openingOf(samples: Json[], redactor: Redactor): string | undefined {
  const [text] = samples;
  if (typeof text !== 'string' || redactor.text(text) !== text) return undefined;
  const words = OPENING.exec(text.slice(0, volatileSpans(text)[0]?.start))?.[0].trim() ?? '';
  return words.length > 3 && samples.every((each) => String(each).includes(words)) ? words : undefined;
}

/** `samples` are the answers to equal calls, the test's own first. `says` tells what the pattern checks. */
export function expectedValue(samples: Json[], context: ExpectationContext): { pattern: Json; says: string } {
  const { redactor, binder, pins } = context;
  const [pinned, loose] = [new Set<string>(), new Set<string>()];
  const patternOf = (values: Json[], name: string, depth: number): Json => {
    const [value = null] = values;
    const isAlike = values.every((each) => jsonType(each) === jsonType(value));
    if (typeof value !== 'object' || value === null) {
      const isKnownId = pins && isIdField(name) && !isCommon(value);
      const reference = isKnownId && binder.reference({ value, field: name, label: name }, true);
      if (reference) return reference;
      const isSecret = redactor.isSecretName(name);
      if (pins && !isSecret && values.every((each) => each === value) && isStable(value, name, context)) {
        pinned.add(name);
        return literal(value);
      }
    } else if (isAlike && depth < MOST.depth && !redactor.isSecretName(name)) {
      const column = (key: string): Json[] => values.map((each) => own(each as JsonObject, key) as Json);
      const keys = Object.keys(value).filter(
        (key) =>
          !key.includes('$') &&
          (/^\p{L}+$/u.test(key) || !isDoubtful(key)) &&
          redactor.text(key) === key &&
          column(key).every((each) => each !== undefined),
      );
      if (keys.length && Array.isArray(value)) return { $some: patternOf(column('0'), name, depth + 1) };
      const fields = keys.slice(0, MOST.fields).map((key) => [key, patternOf(column(key), key, depth + 1)]);
      if (fields.length) return Object.fromEntries(fields);
    }
    loose.add(name);
    return isAlike && value !== null ? { $type: jsonType(value) } : { $any: true };
  };
  const pattern = patternOf(samples, 'its answer', 0);
  const opening = pins && loose.size > 0 && openingOf(samples, redactor);
  if (opening) return { pattern: { $contains: opening }, says: 'only the first words of its answer' };
  const parts = [
    pinned.size && `the value of ${listOf([...pinned], 8)}`,
    loose.size && `only the type of ${listOf([...loose], 8)}`,
  ];
  return { pattern, says: parts.filter(Boolean).join('; ') };
}

/** Where a call took the page, and the tools that it brought. Names with digits may be those of one run. */
export function expectedPage({ effects, origin }: CallRecord, redactor: Redactor): JsonObject {
  const isFixed = (text: string): boolean => !/\d\d|\/\d/.test(text) && redactor.text(text) === text;
  const went = effects.findLast((effect) => effect.kind === 'navigation' && effect.target === 'page');
  const path = went?.kind === 'navigation' && originOf(went.url) === origin ? new URL(went.url).pathname : '/';
  const added = new Set<string>();
  for (const effect of effects.filter((each) => each.kind === 'catalog')) {
    for (const name of effect.removed) added.delete(name);
    for (const name of effect.added.filter(isFixed)) added.add(name);
  }
  return literal({
    ...(path !== '/' && isFixed(path) && { page: { url: { $contains: path } } }),
    ...(added.size > 0 && { tools: { present: [...added] } }),
  });
}
