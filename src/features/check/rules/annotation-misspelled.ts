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
export function meantHint(key: string): string | undefined {
  if (HINTS.includes(key)) return undefined;
  if (stemOf(key) === 'untrusted') return 'untrustedContentHint';
  return HINTS.find((hint) => distance(stemOf(hint), stemOf(key)) <= 2 || distance(hint, key) <= 2);
}

function slips(declared: JsonObject): string[] {
  return Object.entries(declared).flatMap(([key, value]) => {
    const meant = meantHint(key);
    if (meant && !(meant in declared))
      return [`The browser drops the annotation ${show(key)}. Did you mean "${meant}"?`];
    const misread = HINTS.includes(key) && typeof value === 'string' && /^(false|no|0)$/i.test(value);
    return misread ? [`${key} is the text ${show(value)}, which the browser reads as true.`] : [];
  });
}

export const annotationMisspelled: Rule = {
  summary: 'A hint is written in a way that the browser drops or misreads.',
  severity: 'warning',
  fix: 'Write readOnlyHint, untrustedContentHint or consequentialHint, with true or false.',
  judge: eachTool(({ tool: { declaredAnnotations: declared = {} } }) => {
    const found = slips(declared);
    if (found.length || declared.destructiveHint !== true || 'consequentialHint' in declared) return oneIssue(found);
    const message = "destructiveHint is MCP's; the browser drops it, so no agent learns that this tool needs care.";
    return [{ message, severity: 'info', fix: 'Add consequentialHint: true.' }];
  }),
};
