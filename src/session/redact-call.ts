import type { CallRecord } from '../model/records.ts';
import { REDACTED, type Redactor } from '../semantics/redact.ts';
import { isObject, type Json } from '../util/json.ts';

function withoutListed(value: Json, listed: readonly string[]): Json {
  if (typeof value === 'string') return listed.reduce((text, secret) => text.replaceAll(secret, REDACTED), value);
  if (Array.isArray(value)) return value.map((item) => withoutListed(item, listed));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, listed.includes(key) ? REDACTED : withoutListed(item, listed)]),
  );
}

/**
 * The caller may need the output for its next call, a page token for example. So only what the config lists under
 * `redact` is removed from it, while input and effects are fully redacted.
 */
export function redactCall(call: CallRecord, redactor: Redactor, listed: readonly string[] = []): CallRecord {
  const { input, effects, background, pageChanges, error } = call;
  const output = listed.length && {
    output: withoutListed(call.output, listed),
    value: withoutListed(call.value, listed),
  };
  return { ...call, ...redactor.value({ input, effects, background, pageChanges, error }), ...output };
}
