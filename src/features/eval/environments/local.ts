import { unwrapOutput } from '../../../model/calls.ts';
import { type Json, own } from '../../../util/json.ts';
import { callsIn, type EvalCase, type ExpectedCall } from '../format/cases.ts';
import { patternProblem } from '../grading/call-checks.ts';
import type { Catalog } from '../tool-filter.ts';
import { type Environment, syntheticCall } from './environment.ts';

/** Answers each call from the case: by the unused node that it fits, or else the first unused one of its name. */
export function localEnvironment({ mocks }: EvalCase, catalog: Catalog): Environment {
  const used = new Set<ExpectedCall>();
  const scope: Record<string, Json> = {};
  return {
    named: {},
    tools: async () => catalog,
    async call({ name }, input, turn) {
      const open = callsIn(turn.expected).filter((node) => node.functionName === name && !used.has(node));
      const node = open.find((each) => !patternProblem(input, each.arguments ?? {}, scope)) ?? open[0];
      const [output = {}] = [node?.mockOutput, own(mocks, name)].filter((mock) => mock !== undefined);
      const value = unwrapOutput(output);
      if (node) used.add(node);
      if (node?.as) scope[node.as] = value;
      return syntheticCall(name, input, { output, value });
    },
    act: async () => undefined,
    pageErrors: () => [],
    endState: async () => undefined,
    close: async () => {},
  };
}
