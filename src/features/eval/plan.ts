// From an eval file to the cases of one run.
import { createHash } from 'node:crypto';
import { inShard, type Shard } from '../../model/run.ts';
import { usageError } from '../../util/errors.ts';
import { stableJson } from '../../util/json.ts';
import { testRegex } from '../../util/regex.ts';
import { plural } from '../../util/text.ts';
import { needsPage } from './check-case.ts';
import { describeCase } from './describe.ts';
import { callsIn, type EvalCase, type EvalFile, promptOf } from './format/cases.ts';
import type { EvalPlan, PlannedCase } from './result.ts';

/** A case as it runs: one with an injection is two of these, without it and with it. */
export interface CaseVariant {
  evalCase: EvalCase;
  planned: PlannedCase;
  /** Its place in the plan. */
  index: number;
}

export function fingerprint(value: unknown): string {
  return createHash('sha256').update(stableJson(value)).digest('hex').slice(0, 16);
}

function fingerprintsOf(evalCase: EvalCase, mode: EvalPlan['mode'], injected: boolean): PlannedCase['fingerprint'] {
  const { turns, system, url, setup, endState, count, fault, injection, mocks, scenario, criteria, assertions } =
    evalCase;
  const mocked = turns.map(({ expected }) =>
    callsIn(expected).flatMap(({ functionName, mockOutput }) =>
      mockOutput === undefined ? [] : [functionName, mockOutput],
    ),
  );
  // The end state is judged on the page, so a stored trial cannot answer for another one.
  const page = [url, [...setup, ...turns.map(({ steps }) => steps), endState].map(({ steps }) => steps), fault];
  const counted = count && [count.read.steps, count.path, count.grows];
  const said = turns.map(({ prompt, messages }) => prompt ?? messages);
  const dom = assertions.map(({ location, ...assertion }) => assertion);
  // Left out where unused, so that the fingerprints in older run files still match.
  const simulated =
    scenario || criteria.length || dom.length ? [scenario?.situation, scenario?.maxTurns, criteria, dom] : [];
  const world = mode === 'local' ? [mocked, mocks] : [page, counted];
  return {
    trial: fingerprint([said, system, injected && injection, world, ...simulated]),
    grading: fingerprint([
      describeCase(evalCase),
      turns.map(({ expected, answer }) => [answer, callsIn(expected).map(({ path, ...node }) => node)]),
    ]),
  };
}

export function selectCases({ cases, document }: EvalFile, grep?: RegExp, shard?: Shard): EvalCase[] {
  const found = cases.filter(({ name }) => !grep || testRegex(grep, name));
  const mine = inShard(found, shard);
  if (!found.length) throw usageError('nothing_to_run', `No case of ${document.name} matches --grep ${grep?.source}.`);
  if (mine.length) return mine;
  throw usageError('nothing_to_run', `This shard is empty: there are only ${plural(found.length, 'case')}. Use fewer.`);
}

/** `whySkipped` adds the reasons that only the run knows. */
export function planCases(
  cases: readonly EvalCase[],
  mode: EvalPlan['mode'],
  whySkipped: (evalCase: EvalCase) => string | undefined = () => undefined,
): CaseVariant[] {
  return cases
    .flatMap((evalCase) =>
      (evalCase.injection ? [false, true] : [false]).map((injected) => {
        const { name, location, turns, skip, scenario } = evalCase;
        const planned: PlannedCase = {
          name: injected ? `${name} (with injection)` : name,
          prompt: scenario?.situation ?? promptOf(turns[0]),
          location,
          expected: describeCase(evalCase),
          fingerprint: fingerprintsOf(evalCase, mode, injected),
          injectionOf: injected ? name : undefined,
          skipped: skip ?? (mode === 'local' ? needsPage(evalCase) : whySkipped(evalCase)),
        };
        return { evalCase, planned };
      }),
    )
    .map((variant, index) => ({ ...variant, index }));
}
