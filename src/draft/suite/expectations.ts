// What a test expects of one step, from what that step did in each run.
import { firstText, writesOf } from '../../model/calls.ts';
import type { CallRecord } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import { type StorageChange, storageChangesOf } from '../../model/storage-changes.ts';
import { storedUrl } from '../../runtime/origins.ts';
import { isFailure } from '../../semantics/outcome.ts';
import { isObject, type Json, type JsonObject, own, stableJson, tryParseJson } from '../../util/json.ts';
import { type ContentContext, contentPattern } from '../content/pattern.ts';
import { textPattern } from '../content/text.ts';
import { isVolatileText } from '../content/volatile.ts';
import { literal } from '../syntax.ts';
import { partsOf } from '../values.ts';
import { expectedElements } from './elements.ts';
import { expectedRequests } from './requests.ts';
import type { PlannedStep } from './scenario.ts';
import type { StepSample } from './trial.ts';

/** The answer's fields are checked once; a filter's answer needs little more than which elements it has. */
const BUDGET = { answer: 4_000, brief: 700 };
const SHORT_LIST = 3;
const ANY = { $any: true };
const SHOWN_CHARS = { least: 4, most: 120 };

const common = (lists: string[][]): string[] =>
  [...new Set(lists[0])].filter((item) => lists.every((list) => list.includes(item)));
const isFixed = (text: string, { redactor, ids }: ContentContext): boolean =>
  redactor.text(text) === text && !isVolatileText(text, ids);

/** Of a long stored list, the records that the call left alone are only counted, so that seed data may be edited. */
function onlyChanged(pattern: Json, before: Json | undefined, after: Json | undefined): Json {
  if (Array.isArray(pattern) && Array.isArray(before) && Array.isArray(after) && after.length > SHORT_LIST) {
    const old = new Set(before.map((item) => stableJson(item)));
    const pinned = pattern.map((item, at) => (old.has(stableJson(after[at] ?? null)) ? ANY : item));
    // Where records were only removed or moved, the others are what shows it.
    return pinned.every((item) => item === ANY) ? pattern : pinned.map((item) => structuredClone(item));
  }
  if (!isObject(pattern) || !isObject(before) || !isObject(after)) return pattern;
  return Object.fromEntries(
    Object.entries(pattern).map(([key, item]) => [key, onlyChanged(item, own(before, key), own(after, key))]),
  );
}

function expectedStorage(calls: CallRecord[], context: ContentContext): JsonObject {
  const [first = [], ...others] = calls.map(({ effects }) => storageChangesOf(effects));
  const storage: Record<string, JsonObject> = {};
  for (const change of first.filter(({ key }) => isFixed(key, context) && !key.includes('$'))) {
    const isSame = ({ area, key }: StorageChange): boolean => area === change.area && key === change.key;
    const changes = [change, ...others.flatMap((list) => list.find(isSame) ?? [])];
    if (changes.length < calls.length || changes.some(({ unread }) => unread)) continue;
    const values = changes.flatMap(({ after }) => (after === undefined ? [] : [after]));
    if (values.length && values.length < changes.length) continue;
    const pattern = values.length ? contentPattern(values, context, change.key) : { $absent: true };
    // A bare time stamp or session id is as likely the page's analytics as the tool's work.
    if (isObject(pattern) && (pattern.$type || pattern.$any) && typeof values[0] !== 'object') continue;
    storage[change.area] = { ...storage[change.area], [change.key]: onlyChanged(pattern, change.before, change.after) };
  }
  return Object.keys(storage).length ? { storage } : {};
}

function expectedUrl(samples: StepSample[], context: ContentContext): string | JsonObject | undefined {
  const moved = samples.every(
    ({ call, url }) =>
      originOf(url) === call?.origin &&
      call.effects.some((effect) => effect.kind === 'navigation' && effect.target === 'page'),
  );
  const urls = samples.map(({ url }) => storedUrl(url, originOf(url)));
  if (!moved || urls.some((url) => context.redactor.text(url) !== url)) return undefined;
  const pattern = textPattern(urls, context.ids);
  if (typeof pattern === 'string') return pattern;
  // Operators see the whole URL.
  return isObject(pattern) && typeof pattern.$pattern === 'string'
    ? { $pattern: pattern.$pattern.slice(1) }
    : undefined;
}

function expectedTools(samples: StepSample[], context: ContentContext): JsonObject {
  const difference = (from: 'before' | 'after', to: 'before' | 'after'): string[] =>
    common(samples.map(({ tools }) => tools[to].filter((name) => !tools[from].includes(name))));
  const did = (kind: string): boolean =>
    samples.some(({ call }) => call?.effects.some((effect) => effect.kind === kind));
  const present = difference('before', 'after').filter((name) => isFixed(name, context));
  // The next page's tools may still be on their way.
  const absent = did('navigation') ? [] : difference('after', 'before');
  const tools = { ...(present.length > 0 && { present }), ...(absent.length > 0 && { absent }) };
  return did('catalog') && Object.keys(tools).length ? { tools: literal(tools) } : {};
}

/** A line that the step brought up in every run; one that quotes the input says most. */
export function shownText(samples: StepSample[], context: ContentContext): string | undefined {
  const sent = partsOf(samples[0]?.call?.input ?? {}).flatMap(({ value }) =>
    typeof value === 'string' && value.length > 2 ? value : [],
  );
  const lines = common(samples.map(({ shown }) => shown)).filter(
    // A page that logs each call as JSON shows the input whatever the tool does with it.
    (line) =>
      line.length >= SHOWN_CHARS.least && line.length <= SHOWN_CHARS.most && !/":/.test(line) && isFixed(line, context),
  );
  const line = lines.find((each) => sent.some((value) => each.includes(value))) ?? lines[0];
  return line && literal(line);
}

/** The text that an answer has beside its `structuredContent`. It is no part of `value`, and it is what a model reads. */
function proseBeside(calls: CallRecord[], context: ContentContext): Json | undefined {
  const texts = calls.flatMap(({ output, value }) => {
    const text = isObject(output) && output.structuredContent !== undefined ? firstText(output) : undefined;
    return text && text !== value && tryParseJson(text) === undefined ? text : [];
  });
  return texts.length === calls.length ? contentPattern(texts, context) : undefined;
}

function expectedEnding({ role }: PlannedStep, calls: CallRecord[], context: ContentContext): JsonObject {
  const [{ status, outcome }] = calls as [CallRecord];
  if (status === 'awaiting_user' || status === 'timed_out') return { status };
  // A throw that becomes a proper refusal is no regression.
  if (outcome === 'failed') return { outcome: { $oneOf: ['refused', 'failed'] } };
  if (isFailure(outcome)) return { outcome };
  const budget = role === 'answer' ? BUDGET.answer : BUDGET.brief;
  const value: Json = contentPattern(
    calls.map((call) => call.value),
    { ...context, budget },
  );
  const prose = role === 'answer' && proseBeside(calls, context);
  return {
    ...(outcome !== 'ok' && { outcome }),
    value,
    ...(prose && { output: { content: { $some: { text: prose } } } }),
  };
}

/** `isRead`: the tool only reads. `isReadBack`: a later step reads what this one did. */
export function expectationOf(
  planned: PlannedStep,
  samples: StepSample[],
  context: ContentContext,
  { isRead, isReadBack }: { isRead: boolean; isReadBack: boolean },
): JsonObject {
  const calls = samples.map(({ call }) => call as CallRecord);
  const writes = calls.map(({ effects }) => writesOf(effects));
  const counts = new Set(writes.map(({ length }) => length));
  const wrote = !counts.has(0);
  const expect: JsonObject = {
    // What a tool answers after its write was blocked says nothing.
    ...(!wrote && expectedEnding(planned, calls, context)),
    // Unless it admits the failure: then a dropped `await` or a swallowed error must not turn that into a success.
    ...(wrote &&
      !isRead &&
      planned.tool?.kind === 'script' &&
      calls.every(({ outcome }) => isFailure(outcome)) && { outcome: { $not: 'ok' } }),
    // A read by POST stops being a write once the config lists it under `reads`.
    ...(counts.size === 1 && !(isRead && wrote) && { writes: writes[0]?.length ?? 0 }),
    ...(wrote && expectedRequests(writes, context)),
  };
  const acts =
    planned.role === 'answer' ||
    (planned.role === 'variant' && (wrote || !calls.some(({ outcome }) => isFailure(outcome))));
  if (!acts && calls[0]?.status !== 'timed_out') return expect;
  if (!isRead) Object.assign(expect, expectedStorage(calls, context));
  if (wrote) return expect;
  const url = expectedUrl(samples, context);
  // A message may fade and a layout may change, so the document is the last resort.
  const needsDocument = !isRead && !isReadBack && !expect.storage && !url;
  const text = needsDocument && planned.role !== 'variant' && shownText(samples, context);
  const runs = needsDocument && acts ? samples.map(({ elements }) => elements) : [];
  const page = {
    ...(url && { url }),
    ...(text && { text }),
    ...expectedElements(runs, (each) => isFixed(each, context)),
  };
  return { ...expect, ...expectedTools(samples, context), ...(Object.keys(page).length > 0 && { page }) };
}
