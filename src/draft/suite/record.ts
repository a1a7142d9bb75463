// Runs a scenario now and on other days in other time zones, and writes the test that holds in all of them.
import { crashOf } from '../../explore/probing/crashes.ts';
import { writesOf } from '../../model/calls.ts';
import type { CallRecord } from '../../model/records.ts';
import { referencesIn, resolveReferences } from '../../model/references.ts';
import { isRelativeDate } from '../../model/relative-dates.ts';
import type { Harness } from '../../runtime/harness.ts';
import { isFailure } from '../../semantics/outcome.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { show } from '../../util/text.ts';
import { type ContentContext, maskedContent } from '../content/pattern.ts';
import { isVolatileText } from '../content/volatile.ts';
import { withoutUnusedNames } from '../syntax.ts';
import { partsOf } from '../values.ts';
import { expectationOf, shownText } from './expectations.ts';
import { type PlannedStep, placeOf, type Scenario } from './scenario.ts';
import { laterClocks, runTrial, type StepSample, type Trial, type TrialClock, type TrialOptions } from './trial.ts';

export type SiteContext = Pick<ContentContext, 'redactor' | 'ids' | 'isLive'> & TrialOptions;

export interface Recorded {
  /** Absent if nothing could be pinned; `problem` then says why. */
  test?: JsonObject;
  problem?: string;
  /** It did not end alike with the browser's clock moved, so it was recorded for today alone. */
  dependsOnDate?: boolean;
}

const BODY_BUDGET = 2_000;
const REQUIRED = ['setup', 'user', 'answer', 'waits'];

/** What the answer to a step means, which must be the same in every run. */
function endingOf(planned: PlannedStep, { steps }: Trial): string | undefined {
  const sample = steps.get(planned);
  const call = sample?.call;
  // A call that was only started ends in a later step.
  if (!call || planned.step.wait === false) return sample && 'done';
  return writesOf(call.effects).length ? 'wrote' : `${call.status} ${call.outcome}`;
}

/** An answer such as "Hello undefined" is a bug, and a test must not hold the site to it. */
const showsFault = ({ value, returned }: CallRecord): boolean =>
  !returned &&
  /\b(undefined|NaN|Invalid Date)\b|\[object Object\]/.test(JSON.stringify(value)) &&
  JSON.stringify(value).length < 2_000;

/** Whether a step did in a run what its role asks. */
function fulfilsRole(planned: PlannedStep, { steps }: Trial, ids: ReadonlySet<string>): boolean {
  const sample = steps.get(planned);
  const { call } = sample ?? {};
  if (!call || planned.role === 'setup' || planned.role === 'user') return sample !== undefined;
  const wrote = writesOf(call.effects).length > 0;
  const answered = call.status === 'completed' && !isFailure(call.outcome) && !call.outputErrors && !showsFault(call);
  if (planned.role === 'answer') return wrote || answered;
  if (planned.role === 'variant') {
    const refused = ['completed', 'refused', 'failed'].includes(call.status) && isFailure(call.outcome);
    return wrote || answered || (refused && !crashOf(call, new Set()));
  }
  if (planned.role === 'baseline' || wrote) return false;
  if (planned.role === 'waits') return call.status !== 'timed_out' || Boolean(sample?.shown.length);
  if (planned.role === 'refusal') return isFailure(call.outcome);
  const before = [...steps].find(([{ role, tool }]) => role === 'baseline' && tool === planned.tool)?.[1].call;
  return (
    answered && (planned.role !== 'readback' || maskedContent(before?.value, ids) !== maskedContent(call.value, ids))
  );
}

function contextOf(steps: PlannedStep[], trials: Trial[], site: SiteContext, clockMoved: boolean): ContentContext {
  const inputs = steps.map(({ step }) => step.input ?? {});
  const references = referencesIn(inputs);
  const valuesOf = (text: string): Json[] => trials.map(({ scope }) => resolveReferences(text, scope));
  return {
    ...site,
    references: new Map(references.map(({ text }) => [text, valuesOf(text)])),
    // Ids from earlier steps are volatile inside a sentence too.
    ids: new Set([
      ...site.ids,
      ...references
        .flatMap(({ text }) => valuesOf(text).map(String))
        .filter((id) => /^\S*\d\S*$/.test(id) && isVolatileText(id)),
    ]),
    sent: partsOf(inputs),
    datesVaried: clockMoved && references.some(({ name }) => isRelativeDate(name)),
    budget: BODY_BUDGET,
  };
}

function testOf(
  { name, start, steps }: Scenario,
  trials: Trial[],
  site: SiteContext,
  clockMoved: boolean,
  isRead: boolean,
): Recorded {
  const isReadBack = steps.some(({ role }) => role === 'readback');
  const written: JsonObject[] = [];
  for (const [at, planned] of steps.entries()) {
    const { step, role } = planned;
    if (role === 'setup' || role === 'user') {
      written.push(step);
      continue;
    }
    const samples = trials.map((trial) => trial.steps.get(planned) as StepSample);
    const context = contextOf(steps.slice(0, at + 1), trials, site, clockMoved);
    // Without something on the page, a tool that waits for the user cannot be told from one that hangs.
    if (samples[0]?.call?.status === 'timed_out' && role === 'waits' && !shownText(samples, context)) return {};
    written.push({
      ...step,
      expect: expectationOf(planned, samples, context, { isRead: isRead || role === 'readback', isReadBack }),
    });
  }
  const all = withoutUnusedNames(written);
  const setup = all.splice(0, steps.filter(({ role }) => role === 'setup').length);
  return {
    test: { name, ...placeOf(start), ...(setup.length > 0 && { setup }), steps: all },
    dependsOnDate: !clockMoved,
  };
}

export async function recordTest(
  harness: Harness,
  planned: Scenario,
  site: SiteContext,
  isRead: boolean,
): Promise<Recorded> {
  const run = async (scenario: Scenario, clock?: TrialClock): Promise<Trial> => {
    const trial = await runTrial(harness, scenario, site, clock);
    // The steps have worked before, so a busy machine is the likelier cause, and must not cost a test.
    return trial.problem ? runTrial(harness, scenario, site, clock) : trial;
  };
  const first = await run(planned);
  const kept = planned.steps.filter((step) => fulfilsRole(step, first, site.ids));
  if (first.problem || planned.steps.some((step) => REQUIRED.includes(step.role) && !kept.includes(step))) {
    const call = [...first.steps].find(([step]) => REQUIRED.includes(step.role) && !kept.includes(step))?.[1].call;
    const answer = call && show(site.redactor.value(call.error ?? call.value), 100);
    return { problem: first.problem?.split('\n')[0] ?? `Its test ended as ${call?.status} with ${answer}.` };
  }
  if (kept.every(({ role }) => role === 'setup')) return {};
  const scenario = { ...planned, steps: kept };
  // Only reads can be left out without changing what the later steps meet.
  const isClean = planned.steps.every((step) => kept.includes(step) || !/refusal|variant/.test(step.role));
  const trials = [isClean ? first : await run(scenario)];
  const differing = (trial: Trial): PlannedStep[] =>
    kept.filter((step) => endingOf(step, trial) !== endingOf(step, first));
  let clockMoved = true;
  for (const clock of laterClocks()) {
    let trial = await run(scenario, clock);
    // A log-in may expire by the browser's clock, and the server's own clock has not moved.
    if (differing(trial).length) {
      [clockMoved, trial] = [false, await run(scenario, { ...clock, offsetMs: 0, today: new Date() })];
    }
    trials.push(trial);
  }
  const unsteady = trials.flatMap(differing);
  // The steps after an action build on what it did.
  const cut = kept.findIndex((step) => step.role === 'variant' && unsteady.includes(step));
  const steps = kept.slice(0, cut < 0 ? undefined : cut).filter((step) => !unsteady.includes(step));
  if (unsteady.some(({ role }) => REQUIRED.includes(role)) || steps.every(({ role }) => role === 'setup')) {
    return { problem: 'It ends differently from one run to the next.' };
  }
  return testOf({ ...scenario, steps }, trials, site, clockMoved, isRead);
}
