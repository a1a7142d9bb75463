import { isLoopback } from '../../../model/routes.ts';
import { visit } from '../../../runtime/visitor.ts';
import { orNotTested } from '../life-cycle/experiment.ts';
import type { Rule } from '../rule.ts';

export const originTrial: Rule = {
  summary: "A visitor's browser, which has no WebMCP flag, gets no tools or will soon get none.",
  severity: 'warning',
  fix: 'Serve a current WebMCP origin-trial token for this origin, ahead of the script that registers tools.',
  judge: () => [],
  async experiment({ url, foundOn, state, catalog, subjects, mayLackTools }, _, { harness }) {
    if (foundOn !== undefined || (!catalog.length && !mayLackTools) || !/^https?:/.test(url) || isLoopback(url))
      return [];
    return orNotTested("A visitor's browser", subjects, async () => {
      // The visitor does not run a state's steps, so only the token can be judged there.
      const offered = state ? [] : catalog;
      const { checks } = await visit(harness, url, offered, 'block');
      return checks.flatMap(({ status, message }) =>
        status === 'warning' || status === 'failed' ? [{ message }] : [],
      );
    });
  },
};
