import { isRemote } from '../../../model/routes.ts';
import { visit } from '../../../runtime/visitor.ts';
import type { Rule } from '../rule.ts';

export const originTrial: Rule = {
  summary: "A visitor's browser, which has no WebMCP flag, gets no tools or will soon get none.",
  severity: 'warning',
  fix: 'Serve a current WebMCP origin-trial token for this origin, ahead of the script that registers tools.',
  async experiment({ url, foundOn, state, catalog, mayLackTools }, harness) {
    if (foundOn !== undefined || (!catalog.length && !mayLackTools) || !isRemote(url)) return [];
    // The visitor does not run a state's steps, so only the token can be judged there.
    const { checks } = await visit(harness, url, state ? [] : catalog, 'block');
    return checks.flatMap(({ status, message }) => (status === 'warning' || status === 'failed' ? [{ message }] : []));
  },
};
