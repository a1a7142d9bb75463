import type { Expect } from '../../config/steps-expect.ts';
import { answer } from './expectations/answer.ts';
import type { Expectation } from './expectations/compare.ts';
import { effects } from './expectations/effects.ts';
import { judgePage } from './expectations/page.ts';
import { requests } from './expectations/requests.ts';
import { response } from './expectations/response.ts';
import { outcome, status } from './expectations/status.ts';
import { judgeTools } from './expectations/tools.ts';
import { writes } from './expectations/writes.ts';
import type { Judging, Miss, Observation, StepContext } from './types.ts';

const EXPECTATIONS: Expectation[] = [response, writes, requests, effects];

/** Judges what a step saw. It needs no browser. */
export function judgeRecorded(expect: Expect, seen: Observation, judging: Judging): Miss[] {
  // With the wrong status or outcome, every other difference only follows from it.
  const wrongStatus = status(expect, seen, judging);
  if (wrongStatus.length) return wrongStatus;
  const [wrongAnswer, wrongOutcome] = [answer(expect, seen, judging), outcome(expect, seen, judging)];
  if (wrongOutcome.length) return [...wrongOutcome, ...wrongAnswer];
  return [...wrongAnswer, ...EXPECTATIONS.flatMap((expectation) => expectation(expect, seen, judging))];
}

/** Judges the catalog and the page as they are now, trying again until the deadline. */
export async function judgeLive({ tools, page }: Expect, context: StepContext): Promise<Miss[]> {
  const misses = tools ? await judgeTools(tools, context) : [];
  return page && !misses.length ? judgePage(page, context) : misses;
}
