import { distance } from 'fastest-levenshtein';
import type { JsonObject } from '../../../util/json.ts';
import { show } from '../../../util/text.ts';
import { eachTool, oneIssue, type Rule } from '../rule.ts';

const HINTS = ['readOnlyHint', 'untrustedContentHint', 'consequentialHint', 'debugging'];

const stemOf = (key: string): string =>
  key
    .toLowerCase()
    .replace(/[^a-z]/g, '')
    .replace(/^is|hints?$/g, '');

/** The hint that an unknown key was meant to be. */
function meantHint(key: string): string | undefined {
  if (HINTS.includes(key)) return undefined;
  if (stemOf(key) === 'untrusted') return 'untrustedContentHint';
  return HINTS.find((hint) => distance(stemOf(hint), stemOf(key)) <= 2 || distance(hint, key) <= 2);
}

function typosIn(declared: JsonObject): string[] {
  return Object.entries(declared).flatMap(([key, value]) => {
    const meant = meantHint(key);
    if (meant && !(meant in declared))
      return [`The browser drops the annotation ${show(key)}. Did you mean "${meant}"?`];
    const misread = HINTS.includes(key) && typeof value === 'string' && /^(false|no|0)$/i.test(value);
    return misread ? [`${key} is the string ${show(value)}, which the browser reads as true.`] : [];
  });
}

export const annotationMisspelled: Rule = {
  summary: 'An annotation is misspelled, so the browser drops or misreads it.',
  severity: 'warning',
  fix: 'Write readOnlyHint, untrustedContentHint or consequentialHint, with true or false.',
  judge: eachTool(({ tool: { declaredAnnotations: declared = {} } }) => {
    const found = typosIn(declared);
    if (found.length || declared.destructiveHint !== true || 'consequentialHint' in declared) return oneIssue(found);
    const message =
      'destructiveHint exists only in MCP. The browser drops it, so agents are not told to ask before calling.';
    return [{ message, severity: 'info', fix: 'Add consequentialHint: true.' }];
  }),
};
