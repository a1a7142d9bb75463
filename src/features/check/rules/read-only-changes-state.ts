import type { Subject } from '../../../explore/audit.ts';
import type { MappedPage } from '../../../explore/site-map.ts';
import type { CallRecord } from '../../../model/records.ts';
import { describeStorageKey, type StorageChange, storageChangesOf } from '../../../model/storage-changes.ts';
import { groupBy } from '../../../util/group.ts';
import { isObject, type Json, stableJson } from '../../../util/json.ts';
import { plural, show } from '../../../util/text.ts';
import { phraseOf } from '../../../util/words.ts';
import { callEach, tryEach } from '../experiment.ts';
import { eachCall, type Issue, type Rule } from '../rule.ts';

const CACHE_NAME = /\b(cached?|caches|recent|last|results?|te?mp|etags?|stale|expir\w+)\b/;
/** Each costs one page load. */
const MOST_WRITERS = 3;

const isEmpty = (value: Json | undefined): boolean =>
  !value || (typeof value === 'object' && !Object.keys(value).length);

/** How many entries `from` has that `to` lacks, at any depth. A changed value is not a missing one. */
function missing(from: Json | undefined, to: Json | undefined, name = ''): number {
  if (isEmpty(from) || CACHE_NAME.test(phraseOf(name))) return 0;
  if (Array.isArray(from)) return Math.max(0, from.length - (Array.isArray(to) ? to.length : 0));
  if (!isObject(from)) return Number(to === undefined || to === null);
  return Object.entries(from).reduce(
    (sum, [key, value]) => sum + missing(value, isObject(to) ? to[key] : undefined, key),
    0,
  );
}

/** A cache or a list of results is one that the tool also fills. */
function fills({ area, before, after }: StorageChange): boolean {
  if (area === 'indexeddb') return after !== undefined;
  if (!Array.isArray(before) || !Array.isArray(after)) return missing(after, before) > 0;
  const known = new Set(before.map(stableJson));
  return after.length >= before.length && after.some((item) => !known.has(stableJson(item)));
}

function lossIn(change: StorageChange): string | undefined {
  const { area, key, before, after, unread } = change;
  const place = describeStorageKey(change);
  if (unread || CACHE_NAME.test(phraseOf(key))) return undefined;
  if (area === 'indexeddb') return after === undefined ? `deleted records from ${place}` : undefined;
  const lost = missing(before, after === '' ? undefined : after);
  if (!lost) return undefined;
  return after === undefined ? `removed ${place}` : `deleted ${plural(lost, 'entry', 'entries')} from ${place}`;
}

function destroyed(call: CallRecord, { observations }: Subject): Issue | undefined {
  const filled = [call, ...observations.map((seen) => seen.call)]
    .flatMap(({ effects }) => storageChangesOf(effects))
    .filter(fills)
    .map(describeStorageKey);
  const [loss] = storageChangesOf(call.effects)
    .filter((change) => !filled.includes(describeStorageKey(change)))
    .flatMap((change) => lossIn(change) ?? []);
  return loss ? { message: `It declares readOnlyHint, but ${loss}.` } : undefined;
}

const isReadOnly = ({ tool }: Subject): boolean => tool.annotations.readOnly === true;
const judge = eachCall((seen, subject) => (isReadOnly(subject) ? destroyed(seen.call, subject) : undefined));

/** A fresh profile has nothing to lose, so the readers are called again after a tool that stores something. */
async function experiment(mapped: MappedPage): Promise<Issue[]> {
  const found = judge(mapped).map(({ subject }) => subject);
  const readers = mapped.subjects.filter(
    (each) => isReadOnly(each) && each.observations.length && !found.includes(each),
  );
  const stores = ({ recipe }: Subject): boolean => storageChangesOf(recipe?.step.call.effects ?? []).some(fills);
  const writers = mapped.subjects.filter((each) => readers.length && !isReadOnly(each) && stores(each));
  const issues = await tryEach(
    'Reading what it stores',
    mapped,
    writers.slice(0, MOST_WRITERS),
    async ({ page, call }, needs) => {
      const after = `After ${needs.tool.name} ${show((await call()).call.input, 100)}`;
      return (await callEach(page, readers)).flatMap((read, at) => {
        const subject = readers[at] as Subject;
        const issue = read && destroyed(read, subject);
        return issue ? [{ ...issue, subject, needs, evidence: [after, `Input: ${show(read.input)}`] }] : [];
      });
    },
  );
  return groupBy(issues, ({ subject }) => subject).map(([, [first]]) => first);
}

export const readOnlyChangesState: Rule = {
  summary: 'A read-only tool deletes data that the page has stored.',
  severity: 'warning',
  fix: 'Remove readOnlyHint, or move the change to a separate tool. Agents call read-only tools without asking.',
  judge,
  experiment,
};
