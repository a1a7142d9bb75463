import type { Tool } from '../../../model/records.ts';
import { stableJson } from '../../../util/json.ts';
import { show } from '../../../util/text.ts';
import { aboutTool } from '../experiment.ts';
import { CHURN_COUNT, type Churn, watchRegistrations } from '../life-cycle/registrations.ts';
import type { Issue, Rule } from '../rule.ts';

const CHANGING_FIX = 'Keep changing data out of the declaration: return it from a read-only tool instead.';

function issueOf({ versions, caller }: Churn): Issue {
  const distinct = (read: (tool: Tool) => string): string[] => [...new Set(versions.map(read))];
  const when = caller ? `after each of ${CHURN_COUNT} calls of ${caller}` : 'over and over while the page is idle';
  const descriptions = distinct(({ description }) => description);
  const budget = 'Agents count such changes, and may turn all tools off.';
  if (descriptions.length > 1) {
    const evidence = descriptions.slice(0, 2).map((text) => `Description: ${show(text, 120)}`);
    return { message: `It is registered again with a new description ${when}. ${budget}`, evidence, fix: CHANGING_FIX };
  }
  if (distinct(({ inputSchema }) => stableJson(inputSchema)).length > 1) {
    // A schema that lists the current ids is a design, with a price.
    const message = `It is registered again with a new schema ${when}. ${budget}`;
    return { message, fix: CHANGING_FIX, severity: caller ? 'info' : undefined };
  }
  return { message: `It is registered again, unchanged, ${when}. A call that arrives in between fails.` };
}

export const toolChurn: Rule = {
  summary: 'A tool is registered again at each render.',
  severity: 'warning',
  fix: 'Register it once for each mount. In React, give the effect stable dependencies and read current state from a ref.',
  experiment: async (page) =>
    (await watchRegistrations(page)).churn.map((churn) => ({
      ...issueOf(churn),
      ...aboutTool(page.subjects, (churn.versions[0] as Tool).name),
    })),
};
