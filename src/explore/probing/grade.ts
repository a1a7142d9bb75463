// Tells a real answer from a refusal by behaviour, so that it works in any language.
import { valueAt } from '../../model/path.ts';
import type { CallRecord, Tool } from '../../model/records.ts';
import { storageChangesOf } from '../../model/storage-changes.ts';
import { succeeded, successFlagOf } from '../../semantics/outcome.ts';
import { soundsLikeReading } from '../../semantics/words.ts';
import { isObject, type Json, sameJson } from '../../util/json.ts';
import { wordsOf } from '../../util/words.ts';
import type { Observation } from '../audit.ts';

/**
 * `indistinct`: it equals the answer to a made-up value, and nothing changed.
 * `empty`: it is no refusal but shows little, like a search without hits; other input may do better.
 */
export const GRADE = { refused: 0, indistinct: 1, empty: 2, real: 3 } as const;
export type Grade = (typeof GRADE)[keyof typeof GRADE];

const COMPARED_CHARS = 20_000;
/** Timestamps and request ids. */
const VOLATILE = /\d{4}-\d\d-\d\dt[\d:.]+|\d\d?:\d\d:\d\d|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\d{10,}/g;

/** The browser takes any text for a true hint, also "false". */
export const saysReadOnly = ({ annotations, declaredAnnotations }: Tool): boolean =>
  annotations.readOnly === true && declaredAnnotations?.readOnlyHint !== 'false';

export const onlyReads = (tool: Tool): boolean =>
  saysReadOnly(tool) || (soundsLikeReading(tool.name) && !tool.annotations.consequential);

export const answerText = ({ error, value }: CallRecord): string =>
  (error ?? (typeof value === 'string' ? value : JSON.stringify(value))).slice(0, COMPARED_CHARS);

const comparable = (text: string): string => text.toLowerCase().replace(VOLATILE, '');

/** Also where they differ in numbers, as "1 item" and "2 items" nearly do. */
export function isSimilarAnswer(a: CallRecord, b: CallRecord): boolean {
  const [one, other] = [a, b].map((call) => comparable(answerText(call)).replace(/\d+/g, ''));
  return a.status === b.status && one === other;
}

/** Whether `call` got the answer that `control` got, but for the made-up value that this may quote. */
function answersLike(control: Observation, call: CallRecord): boolean {
  const { path = [], value } = control.probe.change ?? {};
  const own = valueAt(call.input, path);
  if (own === undefined || control.call.status !== call.status) return false;
  const expected = answerText(control.call).toLowerCase().split(String(value).toLowerCase());
  const quoted = typeof call.value === 'string' ? String(own) : JSON.stringify(String(own)).slice(1, -1);
  return comparable(expected.join(quoted)) === comparable(answerText(call));
}

/** A text, or an object that holds nothing but one. */
function proseOf(value: Json): string | undefined {
  const [only, ...more] = isObject(value) ? Object.values(value) : [value];
  return typeof only === 'string' && !more.length ? only : undefined;
}

function isEmpty(value: Json): boolean {
  if (value === null || value === '') return true;
  if (typeof value !== 'object') return false;
  const parts = Object.values(value);
  const lists = Array.isArray(value) ? [value] : parts.filter((part) => Array.isArray(part));
  const collections = lists.length ? lists : parts.filter(isObject);
  return !parts.length || (collections.length > 0 && collections.every((each) => !Object.keys(each).length));
}

/** Whether the call left something behind other than in the document. A read's caches do not count. */
export function changedState({ effects }: CallRecord, tool: Tool): boolean {
  if (effects.some(({ kind }) => kind === 'navigation' || kind === 'catalog')) return true;
  return !onlyReads(tool) && storageChangesOf(effects).length > 0;
}

/** Whether a change to the document is more than the error message or log line that the `control` also caused. */
function changedDocument(call: CallRecord, control: CallRecord): boolean {
  const { pageChanges, value, input } = call;
  if (!pageChanges) return false;
  if (successFlagOf(value)) return true;
  const isElement = (part: string): boolean => /^<[\w-]+>$/.test(part);
  const outline = ({ pageChanges: changes }: CallRecord): string[] => changes?.added.filter(isElement) ?? [];
  const shown = pageChanges.added.filter((part) => !isElement(part));
  const prose = proseOf(value)?.slice(0, 40);
  if (prose && shown.some((text) => text.includes(prose)))
    return !!control.pageChanges && outline(call).length > outline(control).length + 1;
  const texts = Object.values(input).filter((each) => typeof each === 'string' && each.length > 2);
  return (
    shown.some((text) => texts.some((each) => text.includes(each as string))) ||
    (control.pageChanges !== undefined && !sameJson(outline(call), outline(control)))
  );
}

/** `controls` are the tool's answers to made-up values. */
export function gradeOf(seen: Observation, tool: Tool, controls: Observation[]): Grade {
  const { call, probe, writes } = seen;
  if (writes.length) return GRADE.real;
  if (!succeeded(call)) return GRADE.refused;
  const reads = onlyReads(tool);
  if (changedState(call, tool)) return reads && !call.navigated && isEmpty(call.value) ? GRADE.empty : GRADE.real;

  if (probe.spoilsIdentifier && (reads || !call.pageChanges)) return GRADE.indistinct;
  const control = controls.find((each) => answersLike(each, call));
  const prose = proseOf(call.value);
  if (!control) {
    if (!reads && (call.pageChanges || seen.submitted)) return GRADE.real;
    return isEmpty(call.value) || (prose !== undefined && !controls.length) ? GRADE.empty : GRADE.real;
  }
  if (!reads && changedDocument(call, control.call)) return GRADE.real;
  if (control.probe.madeUp === 'identifier') return GRADE.indistinct;
  // Any text may be fine for this tool. But one sentence for every text may as well say "not found".
  const isFixedSentence = prose !== undefined && sameJson(control.call.value, call.value) && isSentence(prose);
  const quotesInput = answerText(control.call).includes(String(control.probe.change?.value));
  return isFixedSentence && !quotesInput && probe.kind !== 'given' ? GRADE.indistinct : GRADE.empty;
}

/** More than an "ok". Some scripts have no spaces. */
const isSentence = (text: string): boolean => wordsOf(text).length > 1 || /[^\p{Script=Latin}\P{L}]{4}/u.test(text);
