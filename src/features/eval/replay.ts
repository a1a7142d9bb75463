// An eval file's cases as tests that make the expected calls themselves: do the tools work, before any model tries?
import { dirname, resolve } from 'node:path';
import type { Document } from '../../config/document.ts';
import { joinSteps, type Step, type StepList } from '../../config/steps.ts';
import type { SuiteTest } from '../../config/suite-test.ts';
import type { Path } from '../../model/path.ts';
import { referencesIn } from '../../model/references.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import { callsIn, type EvalCase, type ExpectedCall, requiredCalls, type Turn } from './format/cases.ts';
import { isEvalFile, parseEvals } from './format/read.ts';
import { asksForText, expectsRefusal, PENDING_FORM, statusesFor } from './format/results.ts';
import { sampleFor } from './format/samples.ts';

function resultChecks(node: ExpectedCall): JsonObject {
  const { result, status } = node;
  if (result === undefined || result === PENDING_FORM) return {};
  if (asksForText(result)) return { output: { $oneOf: [result, { content: { $some: { text: result } } }] } };
  if (!isObject(result) || result.error === undefined) return { value: result };
  return status === 'failed' ? { error: result.error } : { value: { $oneOf: [result, result.error] } };
}

function inputFor({ sample, arguments: pattern = {} }: ExpectedCall): JsonObject | undefined {
  const open = Object.entries(pattern).filter(([key]) => !sample || (!(key in sample) && !key.startsWith('$')));
  const made = sampleFor(Object.fromEntries(open));
  return isObject(made) ? { ...made, ...sample } : undefined;
}

function callStep(node: ExpectedCall, { noWrites }: Turn, document: Document): StepList {
  const statuses = statusesFor(node);
  const step = {
    call: node.functionName.replaceAll('${', '$$${'),
    input: inputFor(node),
    as: node.as,
    validate: expectsRefusal(node) ? false : undefined,
    expect: {
      status: statuses[1] ? { $oneOf: statuses } : statuses[0],
      ...(node.outcome && { outcome: node.outcome }),
      ...resultChecks(node),
      ...(noWrites && { writes: 0 }),
    },
  };
  const keyFor = ([key, check]: Path): string =>
    key === 'input'
      ? 'arguments'
      : key !== 'expect' || node.result === undefined || check === 'writes'
        ? 'functionName'
        : 'result';
  return { steps: [step as Step], locate: ([, ...rest]) => document.locate([...node.path, keyFor(rest)]) };
}

function whySkipped({ turns, fault, endState }: EvalCase): string | undefined {
  const required = turns.flatMap(({ expected }) => requiredCalls(expected));
  if (fault) return 'only a model can answer its fault';
  if (!required.length) return 'it expects no call to replay';
  if (turns.some(({ anyCalls }) => anyCalls) && endState.steps.length) return 'it leaves calls to the model';
  const unfit = required.find((node) => !inputFor(node));
  if (unfit) return `no input was found that fits the arguments of ${unfit.functionName}; give it a sample`;
  const optional = turns.flatMap(({ expected }) => callsIn(expected)).filter((node) => !required.includes(node));
  const later = [
    required.map((node) => [node.arguments, node.result]),
    turns.map(({ steps }) => steps.steps),
    endState.steps,
  ];
  const unmet =
    optional.some(({ as }) => as) && referencesIn(later).find(({ name }) => optional.some(({ as }) => as === name));
  return unmet ? `${unmet.text} comes from an optional call` : undefined;
}

/** Undefined if the document is not an eval file. */
export function replayEvals(document: Document, file: string): SuiteTest[] | undefined {
  if (!isEvalFile(document.value)) return undefined;
  return parseEvals(document, file).cases.map((each): SuiteTest => {
    const { name, location, url, turns, endState, count, assertions, serial } = each;
    const unchecked = count ? 'count' : assertions.length ? 'assertions' : undefined;
    const skip = each.skip ?? whySkipped(each);
    const lists = turns.flatMap((turn) => [
      turn.steps,
      ...requiredCalls(turn.expected).map((node) => callStep(node, turn, document)),
    ]);
    return {
      name: unchecked && !skip ? `${name} (without its ${unchecked})` : name,
      location,
      dir: dirname(resolve(file)),
      url: url === undefined ? undefined : { value: url, locate: () => location },
      setup: joinSteps(each.setup, location),
      steps: joinSteps(skip ? [] : [...lists, endState], location),
      teardown: joinSteps(each.teardown, location),
      state: each.state,
      serial,
      skip,
      replayed: true,
    };
  });
}
