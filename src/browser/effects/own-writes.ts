// Tells the writes that a page makes by itself from those that a call has caused or changed.
import { changedValues } from '../../semantics/request-fingerprint.ts';

export interface WriteSample {
  fingerprint: string;
  values: Map<string, string>;
}

/**
 * Undefined if the page does not send this write by itself. Otherwise the values that are new in it: against the
 * `previous` one on the same page, or else against `control`, which holds the writes of pages on which nothing was called.
 */
export function newValues(write: WriteSample, control: WriteSample[], previous?: WriteSample): string[] | undefined {
  const [first, ...others] = control.filter(({ fingerprint }) => fingerprint === write.fingerprint);
  if (!first) return undefined;
  const varying = new Set(others.flatMap(({ values }) => changedValues(first.values, values)));
  return changedValues((previous ?? first).values, write.values).filter((name) => !varying.has(name));
}
