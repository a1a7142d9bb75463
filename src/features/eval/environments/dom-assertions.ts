// A case's `assertions`: one read of the final DOM, as webmcp-evals defines it.
import type { Page } from '../../../browser/types.ts';
import { errorAt } from '../../../config/document.ts';
import type { Scope } from '../../../model/references.ts';
import type { Json } from '../../../util/json.ts';
import { formatLocation } from '../../../util/source.ts';
import { show } from '../../../util/text.ts';
import type { DomAssertion } from '../format/cases.ts';
import { patternProblem } from '../grading/call-checks.ts';

/** Runs in the page. An invalid selector gives null. */
const READ = `(assertions) => assertions.map(([selector, attribute]) => {
  try {
    const found = document.querySelectorAll(selector);
    return {
      exists: found.length > 0,
      count: found.length,
      text: found[0]?.textContent.trim() ?? null,
      attribute: found[0]?.getAttribute(attribute) ?? null,
    };
  } catch {
    return null;
  }
})`;

type Observed = Record<DomAssertion['reads'], Json> | null;

/** Throws an exit-2 error for a selector that is no CSS. */
export async function readDom(page: Page, assertions: readonly DomAssertion[]): Promise<Json[]> {
  if (!assertions.length) return [];
  const asked = assertions.map(({ selector, attribute = '' }) => [selector, attribute]);
  const observed = (await page.evaluate(`(${READ})(${JSON.stringify(asked)})`)) as Observed[];
  return assertions.map(({ selector, reads, location }, at) => {
    const found = observed[at];
    if (found) return found[reads];
    throw errorAt(location, `${show(selector)} is not a valid CSS selector.`, 'invalid_selector');
  });
}

export async function domProblem(
  page: Page,
  assertions: readonly DomAssertion[],
  scope: Scope,
): Promise<string | undefined> {
  const values = await readDom(page, assertions);
  const problems = assertions.flatMap(({ selector, reads, attribute, pattern, location }, at) => {
    const value = values[at] ?? null;
    const problem = patternProblem(value, pattern, scope);
    if (!problem) return [];
    const what =
      reads === 'exists'
        ? `${show(selector)} is ${value ? '' : 'not '}on the page`
        : `The ${reads}${attribute ? ` ${attribute}` : ''} of ${show(selector)} is ${problem}`;
    return `${what} (${formatLocation(location)})`;
  });
  return problems.join('\n') || undefined;
}
