import { hasFields } from '../../../model/match.ts';
import { resolveText } from '../../../model/references.ts';
import {
  describeStorageKey,
  type StorageChange,
  storageChangesOf,
  storageWritesOf,
} from '../../../model/storage-changes.ts';
import type { Json } from '../../../util/json.ts';
import { listOf, plural } from '../../../util/text.ts';
import type { FailedCheck, JudgeContext, Observation } from '../types.ts';
import { compare, type Expectation } from './compare.ts';
import { compareCount, effectsOf, incomplete } from './effects.ts';

const keysOf = (changes: StorageChange[]): string => listOf(changes.slice(0, 8).map(describeStorageKey));

function judgeKey(
  seen: Observation,
  area: StorageChange['area'],
  written: string,
  pattern: Json,
  context: JudgeContext,
): FailedCheck[] {
  const at = ['expect', 'storage', area, written];
  const key = resolveText(written, context.scope);
  const name = describeStorageKey({ area, key });
  const all = storageWritesOf(effectsOf(seen));
  const found = all.find((change) => change.area === area && change.key === key);
  if (!found) {
    const others = all.length ? `It wrote ${keysOf(all)}.` : 'It wrote nothing to storage.';
    return [{ at, message: `${seen.subject} did not write ${name}. ${others}` }];
  }
  if (found.unread) return [{ at, message: `${name} is too large or not JSON data, so it cannot be compared.` }];
  // Under its key, so that the redactor knows a token by its name.
  const { redactor } = context;
  redactor.learn(found.after, key);
  const failures = compare(`${seen.subject} left in ${name}`, found.after, pattern, at, context);
  if (!failures.length || !redactor.isSecretName(key)) return failures;
  return [{ at, message: `${seen.subject} left another value in ${name}. It is a secret, and is not shown.` }];
}

export const storage: Expectation = ({ storage: wanted }, seen, context) => {
  if (wanted === undefined) return [];
  if (hasFields(wanted)) {
    const failures = Object.entries(wanted as Record<string, Record<string, Json>>).flatMap(([area, keys]) =>
      Object.entries(keys).flatMap(([key, pattern]) =>
        judgeKey(seen, area as StorageChange['area'], key, pattern, context),
      ),
    );
    return [...incomplete(seen, 'storage'), ...failures];
  }
  const changes = storageChangesOf(effectsOf(seen));
  const fact = `${seen.subject} changed ${plural(changes.length, 'storage key')}${changes.length ? ` (${keysOf(changes)})` : ''}`;
  return [
    ...incomplete(seen, 'storage'),
    ...compareCount({ fact, count: changes.length, listed: [] }, wanted as Json, ['expect', 'storage'], context),
  ];
};
