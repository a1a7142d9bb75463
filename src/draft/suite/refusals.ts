// Chooses the input that a test expects a tool to refuse.
import type { Observation, Subject } from '../../explore/audit.ts';
import { type Recipe, stepsKey } from '../../explore/recipe.ts';
import type { CallRecord } from '../../model/records.ts';
import { schemaAt } from '../../schema/flatten.ts';
import { withValue } from '../../schema/sample/slots.ts';
import { isFailure } from '../../semantics/outcome.ts';
import type { JsonObject } from '../../util/json.ts';
import { partsOf } from '../values.ts';

const MOST = { refusals: 8, inputChars: 1_000 };

interface Refused {
  seen: Observation;
  input: JsonObject;
}

/** Which rule of which parameter the input breaks. A made-up id or a broken range comes before a wrong type. */
function brokenRule({ probe }: Observation, { tool }: Subject): { key: string; rank: number } {
  const { path = [], value } = probe.change ?? {};
  const { type, minimum } = schemaAt(tool.inputSchema, path) ?? {};
  const hasType =
    type === undefined ||
    [type].flat().includes(typeof value) ||
    (type === 'integer' && Number.isInteger(value)) ||
    (type === 'array' && Array.isArray(value));
  const rank = probe.madeUp ? 0 : value === undefined ? 2 : hasType ? 1 : 3;
  const isBelow = typeof value === 'number' && typeof minimum === 'number' && value < minimum;
  return { key: JSON.stringify([path, rank, rank === 1 && (isBelow || String(value).length > 100)]), rank };
}

/** The same input just past the limit that it breaks, where an off-by-one error shows. */
function atLimit({ probe }: Observation, { tool }: Subject): JsonObject | undefined {
  const { path = [], value } = probe.change ?? {};
  const { minimum, maximum } = schemaAt(tool.inputSchema, path) ?? {};
  if (typeof value !== 'number') return undefined;
  if (typeof minimum === 'number' && value < minimum - 1) return withValue(probe.input, path, minimum - 1);
  return typeof maximum === 'number' && value > maximum + 1 ? withValue(probe.input, path, maximum + 1) : undefined;
}

/** A rule that only the tool's code has, such as an amount above zero or a title that is not empty. */
function breaksOwnRule({ probe, call, crash }: Observation): boolean {
  const value = probe.kind === 'boundary' && !probe.spoilsIdentifier ? probe.change?.value : undefined;
  const isNothing = typeof value === 'number' ? value <= 0 : typeof value === 'string' && !value.trim();
  return isNothing && isFailure(call.outcome) && !crash;
}

/** "Added -4710 items" is the answer to valid input with other values in it. That is a fault, and no refusal. */
function readsLike(call: CallRecord, valid: CallRecord): boolean {
  const sent = partsOf([call.input, valid.input]).flatMap(({ value }) => (typeof value === 'string' && value) || []);
  const wording = ({ value }: CallRecord): string =>
    sent.reduce((text, each) => text.replaceAll(each, ''), JSON.stringify(value)).replace(/-?[\d.]+/g, '');
  return wording(call) === wording(valid);
}

/** One for each rule that the tool was seen to enforce after the recipe's setup. */
export function refusedInputs(subject: Subject, { setup, step }: Recipe): Refused[] {
  const isRefused = (seen: Observation): boolean => {
    const { probe, call, writes, accepted, confirmed, setup: own } = seen;
    return (
      stepsKey(own) === stepsKey(setup) &&
      (probe.validity === 'invalid' || probe.madeUp === 'identifier' ? !accepted : breaksOwnRule(seen)) &&
      (isFailure(call.outcome) || !readsLike(call, step.call)) &&
      !confirmed &&
      !writes.length &&
      ['completed', 'refused', 'failed'].includes(call.status) &&
      JSON.stringify(probe.input).length < MOST.inputChars
    );
  };
  return subject.observations
    .filter(isRefused)
    .map((seen) => ({ seen, ...brokenRule(seen, subject) }))
    .filter(({ key }, at, all) => all.findIndex((other) => other.key === key) === at)
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MOST.refusals)
    .map(({ seen }) => ({ seen, input: (isFailure(seen.call.outcome) && atLimit(seen, subject)) || seen.probe.input }));
}
