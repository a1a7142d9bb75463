import { unwrapOutput } from '../../../model/calls.ts';
import { type Json, own } from '../../../util/json.ts';
import { callsIn, type EvalCase, type ExpectedCall } from '../format/cases.ts';
import type { OfferedTool } from '../format/tools.ts';
import { patternProblem } from '../grading/fit.ts';
import { callOffPage, type Stage } from './stage.ts';

/** Answers each call from the case: by the unused node that it fits, or else the first unused one of its name. */
export function localStage({ mocks }: EvalCase, tools: readonly OfferedTool[]): Stage {
  const used = new Set<ExpectedCall>();
  const scope: Record<string, Json> = {};
  return {
    named: {},
    tools: async () => tools,
    async call({ name }, input, turn) {
      const open = callsIn(turn.expected).filter((node) => node.functionName === name && !used.has(node));
      const node = open.find((each) => !patternProblem(input, each.arguments ?? {}, scope)) ?? open[0];
      const [output = {}] = [node?.mockOutput, own(mocks, name)].filter((mock) => mock !== undefined);
      const value = unwrapOutput(output);
      if (node) used.add(node);
      if (node?.as) scope[node.as] = value;
      return callOffPage(name, input, { output, value });
    },
    act: async () => undefined,
    pageErrors: () => [],
    endState: async () => undefined,
    close: async () => {},
  };
}
