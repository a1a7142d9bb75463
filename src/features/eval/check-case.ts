// Static checks of a case, made before any model is asked.

import { type Document, errorAt } from '../../config/document.ts';
import { isConstraint } from '../../model/match.ts';
import { referencesIn } from '../../model/references.ts';
import { checkReferences, checkSteps } from '../../runtime/steps/plan.ts';
import { own } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import { callsIn, checksNothing, type EvalCase, hasEndState, requiredCalls } from './format/cases.ts';
import { impossiblePattern } from './format/impossible-patterns.ts';
import { expectsRefusal } from './format/results.ts';
import type { OfferedTool } from './format/tools.ts';
import type { EvalPlan } from './result.ts';

/** Throws an exit-2 error at the first reference that can have no value. */
export function checkCase(evalCase: EvalCase, document: Document, mode: EvalPlan['mode'] | 'regrade'): void {
  const forSteps = { needsVariables: mode === 'browser' };
  const prepared = checkSteps(evalCase.setup, [], forSteps);
  checkSteps([...evalCase.teardown, ...(evalCase.count ? [evalCase.count.read] : [])], prepared, forSteps);
  const names = [...prepared];
  for (const { steps, prompt, expected, answer, path } of evalCase.turns) {
    checkSteps(steps, names, forSteps);
    checkReferences({ prompt }, names, (inner) => document.locate([...path, ...inner]));
    for (const node of callsIn(expected)) {
      const patterns = { arguments: node.arguments, result: node.result };
      checkReferences(patterns, names, (inner) => document.locate([...node.path, ...inner]));
      if (node.as) names.push(node.as);
    }
    checkReferences({ answer }, names, (inner) => document.locate([...path, ...inner]));
    const never = answer
      .filter(isConstraint)
      .flatMap((fact) => impossiblePattern(fact, { type: 'string' }, 'the answer') ?? []);
    if (never[0]) throw errorAt(document.locate([...path, 'answer']), never[0].message);
  }
  checkSteps(evalCase.endState, names, forSteps);
  for (const { pattern, location } of evalCase.assertions) checkReferences({ pattern }, names, () => location);
}

/** Throws an exit-2 error at the first required call whose `arguments` no valid input of its tool can match. */
export function checkArguments(
  { turns }: EvalCase,
  document: Document,
  tools: readonly OfferedTool[],
  mode: EvalPlan['mode'],
): void {
  for (const node of turns.flatMap(({ expected }) => requiredCalls(expected))) {
    if (!node.arguments || expectsRefusal(node)) continue;
    const options = { operatorsOnly: mode === 'browser' };
    const found = tools
      .filter(({ name }) => name === node.functionName)
      .map(({ name, inputSchema }) => impossiblePattern(node.arguments ?? {}, inputSchema, name, options));
    if (found[0] && found.every(Boolean)) {
      throw errorAt(document.locate([...node.path, 'arguments', ...found[0].path]), found[0].message);
    }
  }
}

/** A misspelt name under `forbidden` would be a check that cannot fail. */
export function checkToolNames({ turns }: EvalCase, document: Document, tools: readonly OfferedTool[]): void {
  const names = tools.map(({ name }) => name);
  for (const { forbidden, path } of turns) {
    const unknown = forbidden.find((name) => !names.includes(name));
    if (unknown === undefined) continue;
    const message = `No tool is called "${unknown}", so forbidding it checks nothing.${didYouMean(unknown, names)}`;
    throw errorAt(document.locate([...path, 'forbidden']), message);
  }
}

/** Why the case cannot run with mocks, if so. */
export function needsPage(evalCase: EvalCase): string | undefined {
  const { turns, fault, mocks, criteria } = evalCase;
  if (fault) return 'its fault needs a page (--url)';
  if (criteria.length && hasEndState(evalCase))
    return 'its end state must hold before a judge is asked, which needs a page (--url)';
  if (!criteria.length && turns.every(checksNothing)) {
    return 'it checks only the end state, which needs a page (--url)';
  }
  const nodes = turns.flatMap(({ expected }) => callsIn(expected));
  const mocked = nodes.filter((node) => node.mockOutput !== undefined || own(mocks, node.functionName) !== undefined);
  const needed = referencesIn([
    nodes.map((node) => node.arguments),
    turns.map(({ prompt, answer }) => [prompt, answer]),
  ]);
  const unmet = needed.find(({ name }) => name !== 'env' && !mocked.some(({ as }) => as === name));
  return unmet && `${unmet.text} needs a mockOutput, or a page (--url)`;
}

/** Why a case cannot run where writes are blocked, if so. */
export function needsWrites({ fault, setup, teardown, endState, turns }: EvalCase): string | undefined {
  const steps = [...setup, ...teardown, endState, ...turns.map((turn) => turn.steps)].flatMap((list) => list.steps);
  // A request step goes past the browser, so nothing could block it.
  const sends = steps.some((step) => {
    if (typeof step.request !== 'string') return false;
    const [, method = step.body === undefined && !step.form ? 'GET' : 'POST'] =
      /^\s*([a-z]+)\s/i.exec(step.request) ?? [];
    return !/^(GET|HEAD|OPTIONS)$/i.test(method);
  });
  return fault || sends ? `its ${fault ? 'fault needs' : 'steps make'} real writes; pass --allow-writes` : undefined;
}
