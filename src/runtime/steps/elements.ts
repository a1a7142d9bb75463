// Steps that go through Playwright, and its errors in our words.
import type { Page as PlaywrightPage } from 'playwright-core';
import { checkError, environmentError, messageOf, ProofError, usageError } from '../../util/errors.ts';
import { duration, show } from '../../util/text.ts';
import type { Observation, StepContext } from './types.ts';

const BAD_SELECTOR =
  /while parsing|not a valid (selector|XPath)|Unknown engine|Malformed|InvalidSelector|Unknown key:/i;

/** Playwright's message without its method name, colours and call log. */
function reasonOf(error: unknown): string {
  return (messageOf(error).split('\n')[0] ?? '').replace(/^\w+\.\w+: (\w*Error: )?/, '').replace(/[.:]$/, '');
}

/** The problem, if an error is one that waiting cannot mend. */
export function lastingProblem(error: unknown, target: string, { page }: StepContext): ProofError | undefined {
  if (error instanceof ProofError) return error;
  if (!page.alive || /has been closed|Target crashed|Page crashed/.test(reasonOf(error))) {
    return environmentError('page_crashed', 'The page or its browser went away. Run it again.');
  }
  if (!BAD_SELECTOR.test(reasonOf(error))) return undefined;
  return usageError('invalid_selector', `${show(target)} cannot be used: ${reasonOf(error)}.`);
}

function obstacleOf(error: unknown): string {
  const log = messageOf(error);
  const obstacle = log.match(/element is not \w+|intercepts pointer events|did not find some options/g)?.at(-1);
  if (obstacle?.startsWith('intercepts')) return 'another element covers it';
  if (obstacle?.startsWith('did not')) return 'it has no such option';
  if (obstacle) return obstacle.replace('element', 'it');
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
    return { effects: await context.act(() => action(page, { timeout: Math.max(1, context.waitMs) })) };
  } catch (error) {
    const lasting = lastingProblem(error, target, context);
    if (lasting) throw lasting;
    const lead = `Could not ${verb} ${show(target)}`;
    if (error instanceof Error && error.name === 'TimeoutError') {
      throw checkError('step_timed_out', `${lead} within ${duration(context.waitMs)}: ${obstacleOf(error)}.`);
    }
    const [, several] = /strict mode violation.* resolved to (\d+) elements/.exec(messageOf(error)) ?? [];
    const reason = several ? `${several} elements match. Narrow the selector, or add >> nth=0` : reasonOf(error);
    throw checkError('step_failed', `${lead}: ${reason}.`);
  }
}
