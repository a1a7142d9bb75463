import type { Expect } from '../../config/steps-expect.ts';
import { answer } from './expectations/answer.ts';
import type { Expectation } from './expectations/compare.ts';
import { effects } from './expectations/effects.ts';
import { judgePage } from './expectations/page.ts';
import { requests } from './expectations/requests.ts';
import { response } from './expectations/response.ts';
import { outcome, status } from './expectations/status.ts';
import { storage } from './expectations/storage.ts';
import { judgeTools } from './expectations/tools.ts';
import { writes } from './expectations/writes.ts';
import type { FailedCheck, JudgeContext, Observation, StepContext } from './types.ts';

const EXPECTATIONS: Expectation[] = [response, writes, requests, storage, effects];

/** Judges what a step saw. It needs no browser. */
export function judgeRecorded(expect: Expect, seen: Observation, context: JudgeContext): FailedCheck[] {
  // With the wrong status or outcome, every other difference only follows from it.
  const wrongStatus = status(expect, seen, context);
  if (wrongStatus.length) return wrongStatus;
  const [wrongAnswer, wrongOutcome] = [answer(expect, seen, context), outcome(expect, seen, context)];
  if (wrongOutcome.length) return [...wrongOutcome, ...wrongAnswer];
  return [...wrongAnswer, ...EXPECTATIONS.flatMap((expectation) => expectation(expect, seen, context))];
}

/** Judges the catalog and the page as they are now, trying again until the deadline. */
export async function judgeLive({ tools, page }: Expect, context: StepContext): Promise<FailedCheck[]> {
  const failures = tools ? await judgeTools(tools, context) : [];
  return page && !failures.length ? judgePage(page, context) : failures;
}
