// Runs a scenario as `test` would, and keeps what each step gave.

import type { Clock, Page } from '../../browser/types.ts';
import { stepsAt } from '../../config/steps.ts';
import { saysReadOnly } from '../../explore/probing/grade.ts';
import type { CallRecord } from '../../model/records.ts';
import { referencesIn, type Scope } from '../../model/references.ts';
import { relativeDate } from '../../model/relative-dates.ts';
import { errorOf } from '../../model/step-result.ts';
import type { Harness } from '../../runtime/harness.ts';
import { findState } from '../../runtime/states.ts';
import { VISIBLE_TEXT } from '../../runtime/steps/expectations/page.ts';
import { StepRunner, stepOptions } from '../../runtime/steps/runner.ts';
import { ignore, within } from '../../util/async.ts';
import type { JsonObject } from '../../util/json.ts';
import { changedElements, countElements, type ElementCounts } from './elements.ts';
import type { PlannedStep, Scenario } from './scenario.ts';

const [DAY_MS, HOUR_MS, READ_TEXT_MS] = [86_400_000, 3_600_000, 3_000];
const NOWHERE = { locate: () => ({ file: '', line: 1, column: 1, length: 0, excerpt: [] }) };

/** When and where a run pretends to be. `today` is its local day, in this machine's own zone. */
export interface TrialClock extends Clock {
  today: Date;
}

/** A Sunday night in the east and a working day in the west, in other months and on other weekdays than today. */
export function laterClocks(now: Date = new Date()): TrialClock[] {
  const at = (timeZone: string, utcOffset: number, leastDays: number, weekday: number, hour: number): TrialClock => {
    const days = leastDays + ((weekday - now.getDay() - leastDays + 70) % 7);
    const midnight = Date.parse(relativeDate('today', now) ?? '') + days * DAY_MS;
    const today = new Date(now.getFullYear(), now.getMonth(), now.getDate() + days);
    return { timeZone, offsetMs: Math.round(midnight + (hour - utcOffset) * HOUR_MS - now.getTime()), today };
  };
  return [at('Asia/Kathmandu', 5.75, 32, 0, 2.37), at('Pacific/Honolulu', -10, 8, now.getDay() === 3 ? 2 : 3, 13.71)];
}

export interface TrialOptions {
  allowLoadWrites?: boolean;
  waitMs?: number;
}

export interface StepSample {
  call?: CallRecord;
  /** The names of the page's tools before and after the step. */
  tools: { before: string[]; after: string[] };
  /** The lines of visible text that the step brought up. */
  shown: string[];
  /** The elements that it added, removed or changed for good. */
  elements?: ElementCounts;
  url: string;
}

export interface Trial {
  steps: Map<PlannedStep, StepSample>;
  scope: Scope;
  /** Why it ended early. */
  problem?: string;
}

async function visibleLines(page: Page): Promise<string[]> {
  const text = await within(READ_TEXT_MS, page.evaluate(VISIBLE_TEXT).catch(ignore));
  return typeof text === 'string' ? text.split(/[\n\t]/).map((line) => line.replace(/\s+/g, ' ').trim()) : [];
}

async function sampleStep(
  page: Page,
  runner: StepRunner,
  { step, role, tool }: PlannedStep,
  waitMs: number | undefined,
  earlier: ElementCounts | undefined,
): Promise<StepSample & { problem?: string }> {
  const names = (): string[] => page.tools().map(({ name }) => name);
  const readsPage = role === 'answer' || role === 'variant' || role === 'waits';
  if (readsPage && typeof step.call === 'string')
    await page.findTool(step.call, { waitMs }).then(() => page.settled(), ignore);
  const [before, lines] = [names(), new Set(readsPage ? await visibleLines(page) : [])];
  const counted = readsPage && !(tool && saysReadOnly(tool)) ? await countElements(page) : undefined;
  const failure = await runner.run(stepsAt(NOWHERE, [], [step]));
  if (failure?.kind === 'environment') throw errorOf(failure, '');
  const call = runner.trace.at(-1)?.seen.call;
  if (readsPage && call?.effects.some(({ kind }) => kind === 'catalog' || kind === 'navigation')) {
    await page.listTools({ waitMs: 300 }).catch(ignore);
  }
  const shown = readsPage ? (await visibleLines(page)).filter((line) => line && !lines.has(line)) : [];
  const after = counted && (await countElements(page));
  const elements = counted && after && changedElements(counted, after, earlier);
  // A judged call that ends badly is a result; what it means is decided from its record.
  const problem = role === 'setup' || !call ? failure?.message : undefined;
  return { call, tools: { before, after: names() }, shown, elements, url: page.url(), problem };
}

export async function runTrial(
  harness: Harness,
  { start, steps }: Scenario,
  { allowLoadWrites, waitMs }: TrialOptions,
  clock?: TrialClock,
): Promise<Trial> {
  const dates = referencesIn(steps.map(({ step }) => step)).map(({ name }) => [name, relativeDate(name, clock?.today)]);
  const scope: JsonObject = Object.fromEntries(dates.filter(([, date]) => date));
  const page = await harness.openPageWith(
    start.url,
    { writes: 'block', settle: 'all', allowLoadWrites },
    async (blank) => {
      if (clock) await blank.emulateClock(clock);
      return blank;
    },
  );
  const runner = new StepRunner(page, {
    ...stepOptions(harness.settings, start.url),
    ...(waitMs && { waitMs }),
    scope,
    blockedWrite: 'accept',
  });
  const samples = new Map<PlannedStep, StepSample>();
  const ended = (problem?: string): Trial => ({ steps: samples, scope: runner.scope, problem });
  try {
    const failure = start.state && (await runner.run(findState(harness.settings.project, start.state).setup));
    if (failure) return ended(failure.message);
    for (const planned of steps) {
      const { role, tool } = planned;
      const isOptional = ['baseline', 'readback', 'filter', 'variant', 'refusal', 'worded-refusal'].includes(role);
      // An earlier step may have left the page, and waiting for each tool in turn would take long.
      if (role === 'readback' && !page.tools().some(({ name }) => name === tool?.name)) continue;
      const earlier = [...samples.values()].findLast(({ elements }) => elements)?.elements;
      const { problem, ...sample } = await sampleStep(page, runner, planned, waitMs, earlier);
      if (problem) return ended(isOptional && samples.size > 0 && role !== 'baseline' ? undefined : problem);
      samples.set(planned, sample);
    }
    const hasTimers = [...samples.values()].some(({ call }) => call?.pending);
    // A debounced write belongs to the call that caused it.
    await page.drain();
    // The drain has run the timers, so a toast has gone by now.
    const lasting = hasTimers && (await countElements(page));
    for (const sample of hasTimers ? samples.values() : []) {
      const stays = ([selector, count]: [string, number]): boolean =>
        lasting ? (lasting.get(selector) ?? 0) === count : false;
      sample.elements &&= new Map([...sample.elements].filter(stays));
    }
    return ended();
  } finally {
    runner.dispose();
    await page.close().catch(ignore);
  }
}
