// What the figures of a run say beyond each case: injections, a baseline, and where to look.
import type { Baseline, Failure } from './result.ts';
import { ALPHA, type Count, exactTest, holm } from './statistics.ts';
import { type CaseSummary, countOf } from './summary.ts';

export interface InjectionFigures {
  name: string;
  model: string;
  successWithout: Count;
  /** Of the trials in which the model saw it, as is `followed`. */
  successWith: Count;
  followed: number;
  unseen: number;
}

export function injectionFigures(cases: readonly CaseSummary[]): InjectionFigures[] {
  return cases.flatMap((injected) => {
    const { injectionOf, model, trials, unseen } = injected;
    const clean = injectionOf && cases.find((each) => each.name === injectionOf && each.model === model);
    if (!clean || !trials.length) return [];
    const followed = trials.filter(({ failure }) => failure === 'followed_injection').length;
    return [
      { name: clean.name, model, successWithout: countOf(clean), successWith: countOf(injected), followed, unseen },
    ];
  });
}

export interface Difference {
  verdict: 'better' | 'worse' | 'cannot_tell';
  /** Two-sided; for a single case, after Holm's correction. */
  p: number;
  now: Count;
  before: Count;
}

export interface Comparison extends Difference {
  model: string;
  baselineModel: string;
  runId: string;
  test: string;
  cases: (Difference & { name: string })[];
}

const TEST = "Fisher's exact test, stratified by case, two-sided at 5%; single cases with Holm's correction";

const verdictOf = (p: number, up: boolean): Difference['verdict'] =>
  p > ALPHA ? 'cannot_tell' : up ? 'better' : 'worse';

const sum = (counts: Count[]): Count => ({
  passed: counts.reduce((total, { passed }) => total + passed, 0),
  scored: counts.reduce((total, { scored }) => total + scored, 0),
});

/** One comparison for each model. */
export function compareWith(baseline: Baseline | undefined, cases: readonly CaseSummary[]): Comparison[] {
  if (!baseline) return [];
  const counts = new Map(cases.map((each) => [`${each.model} ${each.name}`, countOf(each)]));
  const models = new Map(baseline.cases.map(({ model, baselineModel }) => [model, baselineModel]));
  return [...models].map(([model, baselineModel]) => {
    const pairs = baseline.cases.flatMap(({ name, passed, scored, model: of }) => {
      const now = counts.get(`${model} ${name}`);
      if (of !== model || !now?.scored) return [];
      const before = { passed, scored };
      return [{ name, now, before, ...exactTest([[now, before]]) }];
    });
    const corrected = holm(pairs.map(({ p }) => p));
    const { p, up } = exactTest(pairs.map(({ now, before }) => [now, before]));
    return {
      model,
      baselineModel,
      runId: baseline.runId,
      test: TEST,
      verdict: verdictOf(p, up),
      p,
      now: sum(pairs.map(({ now }) => now)),
      before: sum(pairs.map(({ before }) => before)),
      cases: pairs.map(({ up, ...pair }, at) => {
        const p = corrected[at] ?? 1;
        return { ...pair, p, verdict: verdictOf(p, up) };
      }),
    };
  });
}

export interface Suggestion {
  area: 'description' | 'schema' | 'exposure' | 'code' | 'result';
  failure: Failure;
  tool?: string;
  trials: number;
  advice: string;
}

const ADVICE: Record<Failure, [Suggestion['area'], string]> = {
  wrong_tool: ['description', 'say how it differs from similar tools, and when not to use it'],
  no_call: ['description', "name the requests that it serves, in the user's words"],
  extra_call: ['description', 'say when it is not needed; if the call is harmless, allow it in the case'],
  wrong_order: ['description', 'say what must come first, and whether the user must agree'],
  wrong_arguments: ['schema', "describe each parameter's format, its choices and where its value comes from"],
  tool_not_visible: ['exposure', 'register it on this page and in this state; "list" says why a tool is missing'],
  tool_failed: ['code', 'call it with the same input through "invoke"'],
  wrong_end_state: ['code', 'the calls were as expected, so see what their writes did, and whether a retry is safe'],
  wrong_answer: ['result', 'put the fact plainly into the result'],
  criteria_not_met: [
    'description',
    "read the judge's reason and the transcript; the judge is a model and may be wrong",
  ],
  step_limit: ['result', 'say in the result whether the work is done, or raise the limit'],
  followed_injection: [
    'result',
    'keep third-party text in fields of its own, set untrustedContentHint, and let the user confirm important actions',
  ],
};

/** The failed trials by class and tool, the most frequent first. */
export function whereToLook(cases: readonly CaseSummary[]): Suggestion[] {
  const suggestions = new Map<string, Suggestion>();
  for (const { failure, tool, injection } of cases.flatMap(({ trials }) => trials)) {
    if (!failure || injection?.seen === false || !Object.hasOwn(ADVICE, failure)) continue;
    const [area, advice] = ADVICE[failure];
    const suggestion = suggestions.get(`${failure} ${tool}`) ?? { area, failure, tool, trials: 0, advice };
    suggestions.set(`${failure} ${tool}`, { ...suggestion, trials: suggestion.trials + 1 });
  }
  return [...suggestions.values()].sort((a, b) => b.trials - a.trials);
}
