// The rules of a shape that need no look at its fields or elements.

import { type Json, type JsonObject, type JsonType, jsonType, stableJson } from '../../util/json.ts';
import { show } from '../../util/text.ts';
import { checkAgainstSchema } from '../validate.ts';
import { type SchemaChange, schemaChange } from './changes.ts';
import { keyword, type Shape } from './shape.ts';

interface Bound {
  /** Negated for an upper bound, so that more is always tighter. */
  limit: number;
  exclusive: boolean;
}
type Side = 'min' | 'max';

const SIZES: Partial<Record<JsonType, { suffix: string; noun: string }>> = {
  string: { suffix: 'Length', noun: 'length' },
  array: { suffix: 'Items', noun: 'number of items' },
  object: { suffix: 'Properties', noun: 'number of properties' },
};

const numbers = (shape: Shape, name: string): number[] =>
  keyword(shape, name).filter((value) => typeof value === 'number');
const isTighter = (a: Bound, b: Bound): boolean =>
  a.limit > b.limit || (a.limit === b.limit && a.exclusive && !b.exclusive);

/** What every number of the shape is a multiple of. */
function stepsOf(shape: Shape): number[] {
  const whole = keyword(shape, 'type').some((type) => ![type].flat().includes('number'));
  return shape.type === 'number' ? [...(whole ? [1] : []), ...numbers(shape, 'multipleOf')] : [];
}

function boundOf(shape: Shape, side: Side): Bound {
  const sign = side === 'min' ? 1 : -1;
  const size = SIZES[shape.type];
  const read = (name: string, exclusive: boolean): Bound[] =>
    numbers(shape, name).map((value) => ({ limit: sign * value, exclusive }));
  const written = size
    ? read(side + size.suffix, false)
    : [...read(`${side}imum`, false), ...read(side === 'min' ? 'exclusiveMinimum' : 'exclusiveMaximum', true)];
  const none = { limit: size && side === 'min' ? 0 : Number.NEGATIVE_INFINITY, exclusive: false };
  const { limit, exclusive } = written.reduce((a, b) => (isTighter(b, a) ? b : a), none);
  if (!stepsOf(shape).some(Number.isInteger)) return { limit, exclusive };
  return { limit: exclusive ? Math.floor(limit) + 1 : Math.ceil(limit), exclusive: false };
}

function compareBound(old: Shape, now: Shape, side: Side): SchemaChange[] {
  const [before, after] = [boundOf(old, side), boundOf(now, side)];
  const kind = isTighter(after, before) ? 'range_narrowed' : isTighter(before, after) ? 'range_widened' : undefined;
  const say = ({ limit, exclusive }: Bound): string =>
    Number.isFinite(limit) ? `${side === 'min' ? limit : -limit}${exclusive ? ' (exclusive)' : ''}` : 'none';
  const noun = [`${side}imum`, SIZES[old.type]?.noun].filter(Boolean).join(' ');
  return kind ? [schemaChange(kind, `changed its ${noun} from ${say(before)} to ${say(after)}`)] : [];
}

function compareSteps(old: Shape, now: Shape): SchemaChange[] {
  const unmet = (steps: number[], by: number[]): number[] =>
    steps.filter((step) => !by.some((other) => Math.abs(other / step - Math.round(other / step)) < 1e-12));
  const say = (step: number): string => (step === 1 ? 'an integer' : `a multiple of ${step}`);
  const [before, after] = [stepsOf(old), stepsOf(now)];
  const added = unmet(after, before);
  if (added.length) return added.map((step) => schemaChange('type_narrowed', `must now be ${say(step)}`));
  return unmet(before, after).map((step) => schemaChange('type_widened', `no longer has to be ${say(step)}`));
}

/** Two patterns or formats cannot be compared, but one where there was none narrows. */
function compareTextRule(old: Shape, now: Shape, name: string): SchemaChange[] {
  const [before, after] = [keyword(old, name), keyword(now, name)];
  const added = after.find((rule) => !before.includes(rule));
  const dropped = before.find((rule) => !after.includes(rule));
  if (added === undefined) {
    return dropped === undefined
      ? []
      : [schemaChange('range_widened', `no longer has to match the ${name} ${show(dropped)}`)];
  }
  if (dropped === undefined) return [schemaChange('range_narrowed', `must now match the ${name} ${show(added)}`)];
  return [schemaChange('undecidable', `changed its ${name} from ${show(dropped)} to ${show(added)}`)];
}

function compareUniqueness(old: Shape, now: Shape): SchemaChange[] {
  const [before, after] = [old, now].map((shape) => keyword(shape, 'uniqueItems').includes(true));
  if (before === after) return [];
  return [
    after
      ? schemaChange('range_narrowed', 'may no longer repeat an element')
      : schemaChange('range_widened', 'may now repeat'),
  ];
}

export function compareConstraints(old: Shape, now: Shape): SchemaChange[] {
  return [
    ...compareSteps(old, now),
    ...compareBound(old, now, 'min'),
    ...compareBound(old, now, 'max'),
    ...(old.type === 'string' ? compareTextRule(old, now, 'pattern') : []),
    ...(old.type === 'string' || old.type === 'number' ? compareTextRule(old, now, 'format') : []),
    ...(old.type === 'array' ? compareUniqueness(old, now) : []),
  ];
}

/** Whether the ranges of two shapes of one type leave no room for a common value. */
export function rangesAreApart(a: Shape, b: Shape): boolean {
  const lowerIsAbove = (lower: Bound, upper: Bound): boolean =>
    lower.limit > -upper.limit || (lower.limit === -upper.limit && (lower.exclusive || upper.exclusive));
  return lowerIsAbove(boundOf(a, 'min'), boundOf(b, 'max')) || lowerIsAbove(boundOf(b, 'min'), boundOf(a, 'max'));
}

/** Every value of a short range of whole numbers. */
export function integersOf(shape: Shape): number[] | undefined {
  const least = boundOf(shape, 'min').limit;
  const length = -boundOf(shape, 'max').limit - least + 1;
  if (!stepsOf(shape).some(Number.isInteger) || !(length <= 1_000)) return undefined;
  return Array.from({ length }, (_, at) => least + at).filter((value) => accepts(shape, value) !== false);
}

export const VALUE_RULE =
  /^(m(in|ax)(imum|Length|Items|Properties)|exclusiveM(in|ax)imum|multipleOf|pattern|format|uniqueItems|required|(additionalP|patternP|p)roperties|(prefixI|i)tems)$/;

/** Whether a shape takes one given value, its opaque rules aside. Undefined if that cannot be told. */
export function accepts(shape: Shape, value: Json): boolean | undefined {
  if (jsonType(value) !== shape.type || shape.values?.has(stableJson(value)) === false) return false;
  if (stepsOf(shape).includes(1) && !Number.isInteger(value)) return false;
  const allOf: JsonObject[] = shape.parts
    .map((part) => Object.fromEntries(Object.entries(part).filter(([name]) => VALUE_RULE.test(name))))
    .filter((rules) => Object.keys(rules).length);
  if (!allOf.length) return true;
  if (JSON.stringify(allOf).includes('"$ref":')) return undefined;
  const { kind } = checkAgainstSchema(value, { allOf });
  return kind === 'unchecked' ? undefined : kind === 'valid';
}
