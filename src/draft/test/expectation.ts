// What a test expects of a recorded call. One recording cannot show which values change, so this guesses, and says how.

import { isConstraint } from '../../model/match.ts';
import type { CallRecord } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import type { Redactor } from '../../semantics/redact.ts';
import { isObject, type Json, type JsonObject, own } from '../../util/json.ts';
import { listOf } from '../../util/text.ts';
import { termsOf } from '../../util/words.ts';
import type { Binder } from '../binder.ts';
import { literal, patternFor } from '../pattern.ts';
import { isCommon } from '../values.ts';

/** Hashes, UUIDs, long numbers and long fractions. */
const RANDOM = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8,}|\d{6,}|\.\d{4,}/i;
const ID_WORD = /^(id|uuid|ref|reference|number|key|slug|nonce)$/;
/** Up to four words, each of which something follows. */
const OPENING = /^(?:\p{L}+[,:.!]? ){1,4}/u;
const CALENDAR =
  /\b((mon|tues|wednes|thurs|fri|satur|sun)day|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*)\b.*/i;

export interface ExpectationContext {
  redactor: Redactor;
  binder: Binder;
  /** False checks types alone. */
  pins: boolean;
  /** This step or an earlier one may have made something, which gets another id on each run. */
  made: boolean;
  /** This step or an earlier one may have written, so the next run starts from other numbers. */
  wrote: boolean;
}

function mayChange(value: Json, isId: boolean, { made, wrote }: ExpectationContext): boolean {
  const text = String(value);
  if (RANDOM.test(text) || (wrote && /\d/.test(text))) return true;
  return made && (isId || (typeof value === 'string' && /\d{3}/.test(text)));
}

/** The first words of an answer in prose, which tell it from a complaint. */
function openingOf(samples: Json[], redactor: Redactor): string | undefined {
  const [text] = samples;
  if (typeof text !== 'string' || redactor.text(text) !== text) return undefined;
  const words = OPENING.exec(text)?.[0].replace(CALENDAR, '').trim() ?? '';
  return words.length > 3 && samples.every((each) => String(each).includes(words)) ? words : undefined;
}

/** `samples` are the answers to equal calls, the test's own first. `says` tells what the pattern checks. */
export function expectedValue(samples: Json[], context: ExpectationContext): { pattern: Json; says: string } {
  const { redactor, binder, pins } = context;
  const [pinned, loose] = [new Set<string>(), new Set<string>()];
  const scalar = (pattern: Json, value: Json, name: string): Json => {
    const isId = ID_WORD.test(termsOf(name).at(-1) ?? '');
    const known = pins && isId && !isCommon(value) && binder.reference({ value, field: name, label: name }, true);
    if (known) return known;
    const stays = pins && !isConstraint(pattern) && (binder.isLiteral(value) || !mayChange(value, isId, context));
    (stays ? pinned : loose).add(name);
    if (stays || isConstraint(pattern)) return pattern;
    return value === null ? { $any: true } : { $type: typeof value };
  };
  const walk = (pattern: Json, value: Json, name: string): Json => {
    if (typeof value !== 'object' || value === null) return scalar(pattern, value, name);
    if (!isObject(pattern) || (isConstraint(pattern as Json) && pattern.$some === undefined)) {
      loose.add(name);
      return pattern;
    }
    if (Array.isArray(value)) return { $some: walk(pattern.$some ?? null, value[0] ?? null, name) };
    const fields = Object.entries(pattern).map(([key, inner]) => [key, walk(inner, own(value, key) ?? null, key)]);
    return Object.fromEntries(fields);
  };
  const pattern = walk(patternFor(samples, redactor), samples[0] ?? null, 'its answer');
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
  const isStable = (text: string): boolean => !/\d\d|\/\d/.test(text) && redactor.text(text) === text;
  const went = effects.findLast((effect) => effect.kind === 'navigation' && effect.target === 'page');
  const path = went?.kind === 'navigation' && originOf(went.url) === origin ? new URL(went.url).pathname : '/';
  const added = new Set<string>();
  for (const effect of effects.filter((each) => each.kind === 'catalog')) {
    for (const name of effect.removed) added.delete(name);
    for (const name of effect.added.filter(isStable)) added.add(name);
  }
  return literal({
    ...(path !== '/' && isStable(path) && { page: { url: { $contains: path } } }),
    ...(added.size > 0 && { tools: { present: [...added] } }),
  });
}
