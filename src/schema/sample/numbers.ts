import type { JsonObject } from '../../util/json.ts';
import { typeOf } from '../flatten.ts';
import { numberAt } from '../walk.ts';

export interface Range {
  /** The least and the greatest value that the schema allows. */
  least?: number;
  most?: number;
  step: number;
}

/** Takes off what binary fractions add, as in 0.1 * 3. */
export const roundOff = (value: number): number =>
  Number.isInteger(value) ? value + 0 : Number(value.toPrecision(12));

export function rangeOf(schema: JsonObject): Range {
  const [min, max] = [numberAt(schema.minimum), numberAt(schema.maximum)];
  const [above, below] = [numberAt(schema.exclusiveMinimum), numberAt(schema.exclusiveMaximum)];
  const multiple = numberAt(schema.multipleOf);
  const whole = typeOf(schema) === 'integer';
  const grid = multiple && multiple > 0 && (!whole || Number.isInteger(multiple)) ? multiple : whole ? 1 : undefined;
  const gap = Math.min(0.01, Math.abs((max ?? below ?? Infinity) - (min ?? above ?? -Infinity)) / 4);
  const lows = [
    min !== undefined && (grid ? Math.ceil(roundOff(min / grid)) * grid : min),
    above !== undefined && (grid ? (Math.floor(roundOff(above / grid)) + 1) * grid : above + gap),
  ].filter((bound) => bound !== false);
  const highs = [
    max !== undefined && (grid ? Math.floor(roundOff(max / grid)) * grid : max),
    below !== undefined && (grid ? (Math.ceil(roundOff(below / grid)) - 1) * grid : below - gap),
  ].filter((bound) => bound !== false);
  return {
    least: lows.length ? roundOff(Math.max(...lows)) : undefined,
    most: highs.length ? roundOff(Math.min(...highs)) : undefined,
    step: grid ?? 1,
  };
}

/** The allowed number that lies nearest to the wanted one. */
export function numberNear(wanted: number, schema: JsonObject): number {
  const { least = -Infinity, most = Infinity, step } = rangeOf(schema);
  return Math.min(most, Math.max(least, roundOff(Math.ceil(wanted / step) * step)));
}
