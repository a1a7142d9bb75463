// Follows a value that the schema forbids through a call that sends no request: into storage, the page and the answer.
// Each place is compared with the tool's calls with valid input, so no step depends on the site's language.
import type { Observation } from '../../explore/audit.ts';
import type { Probe } from '../../explore/inputs/probes.ts';
import { isNumberForText, partsOf, wholeText } from '../../explore/probing/writes.ts';
import { firstText } from '../../model/calls.ts';
import { type Path, valueAt } from '../../model/path.ts';
import type { CallRecord } from '../../model/records.ts';
import { type StorageChange, storageChangesOf } from '../../model/storage-changes.ts';
import { isObject, type Json, sameJson, tryParseJson } from '../../util/json.ts';
import { singular } from '../../util/words.ts';

/** What JavaScript makes of a missing or mistyped value. */
const GARBAGE = /\b(NaN|undefined|Invalid Date)\b/g;
const LONGEST_TEXT = 4_000;
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

function answerOf({ value }: CallRecord): Json {
  const text = firstText(value);
  return text === undefined ? value : (tryParseJson(text) ?? text);
}

function leavesOf(value: Json | undefined, path = ''): [path: string, text: string][] {
  if (value === undefined) return [];
  if (typeof value !== 'object' || !value) return [[path, String(value).slice(0, LONGEST_TEXT)]];
  return Object.entries(value).flatMap(([key, item]) => leavesOf(item, `${path}/${Array.isArray(value) ? '' : key}`));
}

const textsOf = (value: Json | undefined): string[] => leavesOf(value).map(([, text]) => text);

/** The tool's own words in an answer: its top-level keys, flags and prose, without the input, numbers and ids. */
function wordingOf(call: CallRecord): string[] {
  const answer = answerOf(call);
  const given = textsOf(call.input)
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  return Object.entries(isObject(answer) ? answer : { '': answer }).flatMap(([key, value]) => {
    if (typeof value === 'boolean' && !Object.hasOwn(call.input, key)) return [`${key}: ${value}`];
    if (typeof value !== 'string') return [`${key}:`];
    const own = given.reduce((text, each) => text.replace(wholeText(each), ' '), value.slice(0, LONGEST_TEXT));
    const words = [...segmenter.segment(own.replace(GARBAGE, ' '))]
      .filter(({ segment, isWordLike }) => isWordLike && !/\d|[A-Z].*[A-Z]|^null$/.test(segment))
      .map(({ segment }) => singular(segment.toLowerCase()));
    return [`${key}:`, ...words];
  });
}

/** A refusal, or a notice that a value was corrected, has words that no answer to valid input has. */
export function answersAsUsual(call: CallRecord, valid: Observation[]): boolean {
  const usual = new Set(valid.flatMap((seen) => wordingOf(seen.call)));
  return valid.length > 0 && wordingOf(call).every((word) => usual.has(word));
}

const countIn = (texts: string[], pattern: RegExp): number =>
  texts.reduce((sum, text) => sum + (text.match(pattern)?.length ?? 0), 0);

/** The forbidden value as text, if it is unusual enough to be recognised. */
function markOf(probe: Probe): RegExp | undefined {
  const value = probe.change?.value;
  if (value === undefined || typeof value === 'object' || String(value).length < 4) return undefined;
  if (isNumberForText(probe)) return undefined;
  if (typeof value !== 'number') return wholeText(String(value));
  const digits = String(Math.abs(value)).replace('.', '[.,]');
  const grouped =
    Math.abs(value) >= 1000 ? digits.replace(/^\d+/, (all) => all.replace(/\B(?=(\d{3})+$)/g, '[,.\\s]?')) : digits;
  return new RegExp(`(?<![\\w.])${value < 0 ? '[-−]\\p{Sc}?' : ''}${grouped}(?!\\d)`, 'gu');
}

const isFarBelowZero = ({ change }: Probe): boolean => typeof change?.value === 'number' && change.value < -1000;

/** What computing with the value leaves: NaN, or for a large negative number a large negative total. */
function residueOf(probe: Probe): RegExp {
  return isFarBelowZero(probe) ? /(?<![\p{L}\d_-])[-−]\p{Sc}?\d[,.]?\d{3}/gu : GARBAGE;
}

/** The stored key that now holds the value, and did not before. */
export function storedIn({ probe, call }: Observation, valid: Observation[]): StorageChange | undefined {
  const [value, mark] = [probe.change?.value, markOf(probe)];
  const usual = valid.flatMap((seen) => storageChangesOf(seen.call.effects));
  const counters = [
    (stored: Json): number => (mark ? countIn(textsOf(stored), mark) : 0),
    (stored: Json): number => countIn(textsOf(stored), residueOf(probe)),
    (stored: Json): number => partsOf(stored).filter((part) => value !== undefined && sameJson(part, value)).length,
  ];
  return storageChangesOf(call.effects).find((change) =>
    counters.some((count) => {
      const grew = ({ before = null, after = null }: StorageChange): boolean => count(after) > count(before);
      return grew(change) && !usual.some(grew);
    }),
  );
}

/** Whether a read tool's answer shows the value now, and did not before. */
export function appearsIn(probe: Probe, before: CallRecord, after: CallRecord): boolean {
  // An optional parameter that was left out can also read "undefined".
  const residue = probe.change?.value === undefined || isFarBelowZero(probe) ? residueOf(probe) : /\bNaN\b/g;
  const [earlier, later] = [textsOf(answerOf(before)), textsOf(answerOf(after))];
  return [markOf(probe) ?? [], residue].flat().some((pattern) => countIn(later, pattern) > countIn(earlier, pattern));
}

function shownTexts({ pageChanges }: CallRecord): string[] {
  // The `value` of a field is what was typed, not what the page made of it.
  const attributes = pageChanges?.attributes.flatMap(({ name, after }) => (after && name !== 'value' ? [after] : []));
  return [...(pageChanges?.added ?? []), ...(attributes ?? [])];
}

/** The page lists the calls that it gets, and so shows input that it does not use. */
export const logsCalls = (call: CallRecord): boolean => shownTexts(call).some((text) => text.includes(call.toolName));

/** The new text on the page that holds the value, apart from a dump of the input. */
export function shownIn({ probe, call }: Observation, valid: Observation[]): string | undefined {
  const name = String(probe.change?.path.findLast((key) => typeof key === 'string'));
  const isDump = (text: string): boolean =>
    [`"${name}"`, `${name}=`, call.toolName].some((each) => text.includes(each));
  const usual = valid.flatMap((seen) => shownTexts(seen.call));
  const patterns = [markOf(probe) ?? [], residueOf(probe)].flat().filter((pattern) => !countIn(usual, pattern));
  return shownTexts(call).find((text) => !isDump(text) && patterns.some((pattern) => countIn([text], pattern)));
}

/** The places in an answer that repeat the input at `path`. */
function echoesOf(call: CallRecord, path: Path): string[] {
  const [given] = textsOf(valueAt(call.input, path));
  return leavesOf(answerOf(call)).flatMap(([place, text]) => (given && wholeText(given).test(text) ? [place] : []));
}

/**
 * The answer has the value wherever answers to valid input have theirs, which `{ requested: 4716, applied: 5 }` does
 * not; or it has what computing with the value leaves.
 */
export function confirmedIn({ probe, call }: Observation, valid: Observation[]): boolean {
  const leaves = leavesOf(answerOf(call));
  const residue = residueOf(probe);
  const usual = valid.flatMap((seen) => textsOf(answerOf(seen.call)));
  const mark = markOf(probe);
  const computed = leaves.map(([, text]) => (mark ? text.replace(mark, '') : text));
  if (countIn(computed, residue) && !countIn(usual, residue)) return true;

  const path = probe.change?.path ?? [];
  const [first = [], ...others] = valid
    .filter((seen) => seen.probe.kind !== 'markup' && textsOf(valueAt(seen.call.input, path))[0])
    .map((seen) => echoesOf(seen.call, path));
  const places = first.filter((place) => others.every((each) => each.includes(place)));
  const holds = (place: string): boolean => leaves.some(([at, text]) => at === place && mark && countIn([text], mark));
  return places.length > 0 && places.every(holds);
}
