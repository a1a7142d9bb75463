// What a run shows. Everything that can raise a level above E2 is decided here.
import type { CallRecord, CallStatus } from '../../model/records.ts';
import { matchesRoute } from '../../model/routes.ts';
import type { Run, RunOf } from '../../model/run.ts';
import type { DrillResult } from '../../model/drill-result.ts';
import type { PlannedModel } from '../eval/result.ts';
import type { Evidence } from './format.ts';

/** The tool's own code ran. Calls are made through the browser's WebMCP domain, which no polyfill reaches. */
const REACHED: readonly CallStatus[] = ['completed', 'refused', 'failed', 'awaiting_user'];
/** A model that only made a tool throw or refuse has not used it. */
const USED: readonly CallStatus[] = ['completed', 'awaiting_user'];

export type Trust = Evidence['models'][number]['trust'];

export function trustOf({ customEndpoint, endpoint }: PlannedModel, declared: readonly string[]): Trust {
  if (customEndpoint === false) return 'provider';
  const fits = (url: string): boolean => {
    const base = url.replace(/\/+$/, '');
    return [base, `${base}/**`].some((route) => matchesRoute(route, 'POST', endpoint));
  };
  return declared.some(fits) ? 'declared' : 'unknown';
}

/** Why an eval's trials say nothing about this commit's page, if so. */
export function whyNotLive({ plan, results }: RunOf<'eval'>): string | undefined {
  if (plan.regradedFrom) return 'graded stored trials again, so no model was asked';
  if (plan.mode !== 'browser') return 'ran in local mode, with mocked results and no page';
  if (plan.resumedFrom || results.some(({ carried }) => carried)) return 'took over trials from an earlier run';
  return undefined;
}

/** An audit is not: it probes tools with their writes held back, and expects no answer in particular. */
export function isLive(run: Run): boolean {
  return run.kind === 'eval' ? !whyNotLive(run) : run.kind !== 'check';
}

/** The calls of the tests, scenarios or trials that passed, or of those that failed. */
export function callsOf(run: Run, verdict: 'passed' | 'failed'): CallRecord[] {
  if (!run.browser || !isLive(run)) return [];
  const ofScenarios = (scenarios: DrillResult[]): CallRecord[] =>
    scenarios.flatMap((scenario) => (scenario.verdict === verdict ? scenario.calls : []));
  switch (run.kind) {
    case 'test':
      return run.results.flatMap(({ status, steps, drill }) => {
        if (status !== verdict) return [];
        const own = steps.flatMap((step) => (step.status === verdict && step.call ? [step.call] : []));
        return [...own, ...ofScenarios(drill?.scenarios ?? [])];
      });
    case 'drill':
      return ofScenarios(run.results);
    case 'check':
      return [];
    case 'eval':
      return run.results
        .flatMap((trial) => (trial.verdict === verdict ? trial.steps : []))
        .flatMap(({ calls }) => calls.filter(({ notSent }) => !notSent));
  }
}

export function ranOnPage(result: Run['results'][number]): boolean {
  return ('status' in result ? result.status : 'verdict' in result && result.verdict) === 'passed';
}

export function toolsReached(run: Run): string[] {
  // No visitor's browser forwards the old API.
  if (run.browser?.legacyApi) return [];
  return callsOf(run, 'passed').flatMap(({ status, toolName }) => (REACHED.includes(status) ? [toolName] : []));
}

/** The tools that a real model found and used on the live page, in a passed trial. */
export function toolsUsedBy(model: PlannedModel, run: RunOf<'eval'>, declared: readonly string[]): string[] {
  if (!run.browser || run.browser.legacyApi || !isLive(run) || trustOf(model, declared) === 'unknown') return [];
  return run.results
    .flatMap((trial) => (trial.model === model.name && trial.verdict === 'passed' ? trial.steps : []))
    .flatMap(({ calls, toolsVisible }) =>
      calls.filter(
        ({ notSent, status, toolName }) => !notSent && USED.includes(status) && toolsVisible.includes(toolName),
      ),
    )
    .map(({ toolName }) => toolName);
}

/** Every tool that a run saw on a page, called or not. */
export function toolsSeen(run: Run): string[] {
  if (!run.browser || !isLive(run)) return [];
  if (run.kind === 'test') return run.results.flatMap(({ toolsOffered }) => toolsOffered);
  if (run.kind !== 'eval') return [];
  return run.results.flatMap(({ steps }) => steps.flatMap(({ toolsVisible }) => toolsVisible));
}
