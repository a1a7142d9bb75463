// Which expectations are judged again, or only, once the page has been drained.
import type { Step } from '../../config/steps.ts';
import type { SuiteTest } from '../../config/suite-test.ts';
import { writesOf } from '../../model/calls.ts';
import { matches, resolvePattern } from '../../model/match.ts';
import type { Scope } from '../../model/references.ts';
import { effectsOf } from './expectations/effects.ts';
import { requests } from './expectations/requests.ts';
import { writes } from './expectations/writes.ts';
import { expectOf } from './plan.ts';
import type { FailedCheck, JudgeContext, Observation } from './types.ts';

const MOST_LATE_WRITES = 20;

export function countsRequests(step: Step): boolean {
  const expect = expectOf(step);
  return expect.writes !== undefined || expect.requests !== undefined;
}

export interface Drains {
  /** The step after which nothing else runs, if there is one. */
  lastStep?: Step;
  /** A late write could belong to more than one step. */
  checkpoints: boolean;
}

export function drainsFor({ setup, steps, teardown }: Pick<SuiteTest, 'setup' | 'steps' | 'teardown'>): Drains {
  const all = [setup, steps, teardown].flatMap((list) => list?.steps ?? []);
  return { lastStep: all.at(-1), checkpoints: all.length > 1 && all.some(countsRequests) };
}

export function expectsWrites(step: Step): boolean {
  return (expectOf(step).writes ?? 0) !== 0;
}

/** It only asks that nothing is written, which a drain shows without waiting for the page's timers. */
export function needsNoWait(step: Step): boolean {
  const { writes, requests, effects, storage, outcomeUnknown } = expectOf(step);
  const needsWait = [requests, effects, storage, outcomeUnknown].some((wanted) => wanted !== undefined);
  return 'call' in step && writes === 0 && !needsWait;
}

/** Whether the step has seen too few writes so far, and more may come. */
export function mayWriteLater(step: Step, seen: Observation, scope: Scope, isLast: boolean): boolean {
  const wanted = expectOf(step).writes;
  if (wanted === undefined || !(isLast || seen.call?.pending)) return false;
  const count = writesOf(effectsOf(seen)).length;
  const fits = (more: number): boolean => matches(count + more, resolvePattern(wanted, scope));
  return !fits(0) && Array.from({ length: MOST_LATE_WRITES }, (_, more) => more + 1).some(fits);
}

export function judgeAfterDrain(step: Step, seen: Observation, context: JudgeContext): FailedCheck[] {
  return [writes, requests].flatMap((expectation) => expectation(expectOf(step), seen, context));
}
