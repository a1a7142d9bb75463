// What a run shows. Everything that can raise a level above E2 is decided here.
import type { CallRecord, CallStatus } from '../../model/records.ts';
import { matchesRoute } from '../../model/routes.ts';
import type { Observations, ObservedModel, ViewedRun } from '../../model/view.ts';
import type { Evidence } from './format.ts';

/** The tool's own code ran. Calls are made through the browser's WebMCP domain, which no polyfill reaches. */
const REACHED: readonly CallStatus[] = ['completed', 'refused', 'failed', 'awaiting_user'];
/** A model that only made a tool throw or refuse has not used it. */
const USED: readonly CallStatus[] = ['completed', 'awaiting_user'];

type Trust = Evidence['models'][number]['trust'];

export function trustOf({ customEndpoint, endpoint }: ObservedModel, declared: readonly string[]): Trust {
  if (customEndpoint === false) return 'provider';
  const fits = (url: string): boolean => {
    const base = url.replace(/\/+$/, '');
    return [base, `${base}/**`].some((route) => matchesRoute(route, 'POST', endpoint));
  };
  return declared.some(fits) ? 'declared' : 'unknown';
}

export const observe = (run: ViewedRun): Observations => run.view.observations(run);
export const isLive = (run: ViewedRun): boolean => observe(run).live;
export const usesModels = (run: ViewedRun): boolean => observe(run).models !== undefined;

/** The calls of the tests, scenarios or trials that passed, or of those that failed. */
export function callsOf(run: ViewedRun, status: 'passed' | 'failed'): CallRecord[] {
  return run.browser && isLive(run) ? observe(run).calls(status) : [];
}

export function toolsReached(run: ViewedRun): string[] {
  // No visitor's browser forwards the old API.
  if (run.browser?.legacyApi) return [];
  return callsOf(run, 'passed').flatMap(({ status, toolName }) => (REACHED.includes(status) ? [toolName] : []));
}

/** The tools that a real model found and used on the live page, in a passed trial. */
export function toolsUsedBy(model: ObservedModel, run: ViewedRun, declared: readonly string[]): string[] {
  if (!run.browser || run.browser.legacyApi || !isLive(run) || trustOf(model, declared) === 'unknown') return [];
  return model.calls.flatMap(({ status, toolName }) => (USED.includes(status) ? [toolName] : []));
}

/** Every tool that a run saw on a page, called or not. */
export function toolsSeen(run: ViewedRun): string[] {
  return run.browser && isLive(run) ? observe(run).toolsSeen : [];
}
