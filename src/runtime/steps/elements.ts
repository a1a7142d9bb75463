// Steps that go through Playwright, and readable messages for its errors.
import type { Page as PlaywrightPage } from 'playwright-core';
import { checkError, environmentError, messageOf, ProofError, usageError } from '../../util/errors.ts';
import { duration, show } from '../../util/text.ts';
import { followNavigation } from './load.ts';
import type { Observation, StepContext } from './types.ts';

const BAD_SELECTOR =
  /while parsing|not a valid (selector|XPath)|Unknown engine|Malformed|InvalidSelector|Unknown key:/i;

/** Playwright's message without its method name, colours and call log. */
function reasonOf(error: unknown): string {
  return (messageOf(error).split('\n')[0] ?? '').replace(/^\w+\.\w+: (\w*Error: )?/, '').replace(/[.:]$/, '');
}

export const pageCrashed = (): ProofError =>
  environmentError('page_crashed', 'The page or its browser crashed or was closed. Run it again.');

/** The error to report, if retrying cannot help. */
export function unrecoverableError(error: unknown, target: string, { page }: StepContext): ProofError | undefined {
  if (error instanceof ProofError) return error;
  if (!page.alive || /has been closed|Target crashed|Page crashed/.test(reasonOf(error))) return pageCrashed();
  if (!BAD_SELECTOR.test(reasonOf(error))) return undefined;
  return usageError('invalid_selector', `${show(target)} cannot be used: ${reasonOf(error)}.`);
}

function timeoutReason(error: unknown): string {
  const log = messageOf(error);
  const reason = log.match(/element is not \w+|intercepts pointer events|did not find some options/g)?.at(-1);
  if (reason?.startsWith('intercepts')) return 'another element covers it';
  if (reason?.startsWith('did not')) return 'it has no such option';
  if (reason) return reason.replace('element', 'it');
  return log.includes('locator resolved to') ? 'the page did not respond' : 'nothing on the page matches';
}

/** Does `verb` to `target`, and explains why if it cannot be done. */
export async function interact(
  verb: string,
  target: string,
  context: StepContext,
  action: (page: PlaywrightPage, options: { timeout: number }) => Promise<unknown>,
): Promise<Partial<Observation>> {
  const page = await context.page.playwright();
  try {
    // To Playwright, 0 is no deadline at all.
    const effects = await context.act(() => action(page, { timeout: Math.max(1, context.waitMs) }));
    await followNavigation(context);
    return { effects };
  } catch (error) {
    const fatal = unrecoverableError(error, target, context);
    if (fatal) throw fatal;
    const lead = `Could not ${verb} ${show(target)}`;
    if (error instanceof Error && error.name === 'TimeoutError') {
      throw checkError('step_timed_out', `${lead} within ${duration(context.waitMs)}: ${timeoutReason(error)}.`);
    }
    const [, several] = /strict mode violation.* resolved to (\d+) elements/.exec(messageOf(error)) ?? [];
    const reason = several ? `${several} elements match. Narrow the selector, or add >> nth=0` : reasonOf(error);
    throw checkError('step_failed', `${lead}: ${reason}.`);
  }
}
