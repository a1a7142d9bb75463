// Reads an eval file. One written for webmcp-evals needs no change.

import { type Document, errorAt } from '../../../config/document.ts';
import type { Project } from '../../../config/project/load.ts';
import { readDocument } from '../../../config/read-document.ts';
import { stateAt, stepsAt } from '../../../config/steps.ts';
import { validate } from '../../../config/validate.ts';
import { type Path, parsePath } from '../../../model/path.ts';
import { chosenState } from '../../../runtime/states.ts';
import { ProofError } from '../../../util/errors.ts';
import { isObject, type Json } from '../../../util/json.ts';
import type { SourceLocation } from '../../../util/source.ts';
import { oneLine, truncate } from '../../../util/text.ts';
import {
  callsIn,
  type DomAssertion,
  type EvalCase,
  type EvalFile,
  type ExpectedNode,
  type Message,
  promptOf,
  type RecordCount,
  requiredCalls,
  type Turn,
} from './cases.ts';
import {
  evalCasesSchema,
  evalObjectSchema,
  notes,
  type WrittenCase,
  type WrittenFile,
  type WrittenNode,
  type WrittenTurn,
} from './schema.ts';

export type { EvalCase, EvalFile } from './cases.ts';

const NAMING_KEYS = ['name', 'prompt', 'userMessage', 'userScenario'] as const;

function readNodes(written: readonly WrittenNode[], at: Path): ExpectedNode[] {
  return written.map((node, index): ExpectedNode => {
    const path = [...at, index];
    if (typeof node === 'string') return { kind: 'call', functionName: node, optional: false, path };
    if ('anyReads' in node) return { kind: 'reads', optional: true, nodes: [] };
    const optional = node.optional ?? false;
    if ('ordered' in node) return { kind: 'ordered', optional, nodes: readNodes(node.ordered, [...path, 'ordered']) };
    if ('unordered' in node) {
      return { kind: 'unordered', optional, nodes: readNodes(node.unordered, [...path, 'unordered']) };
    }
    const checks = Object.fromEntries(Object.entries(node).filter(([key]) => !(key in notes))) as typeof node;
    return { ...checks, kind: 'call', optional, arguments: node.arguments ?? undefined, path };
  });
}

/** Every provider refuses a history in which calls and responses do not pair up. */
function checkHistory(messages: readonly Message[], document: Document, at: Path): void {
  const open: { name: string; index: number }[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.type === 'functioncall') open.push({ name: message.name, index });
    if (message.type !== 'functionresponse') continue;
    const answered = open.findIndex(({ name }) => name === message.name);
    if (answered < 0) {
      throw errorAt(document.locate([...at, index]), `No functioncall of ${message.name} comes before this response.`);
    }
    open.splice(answered, 1);
  }
  if (open[0]) throw errorAt(document.locate([...at, open[0].index]), 'This call has no functionresponse. Add one.');
}

function readTurn(written: WrittenTurn, document: Document, path: Path, checksOutcome: boolean): Turn {
  const { prompt, messages = [], anyReads = false, allowed = [], forbidden = [], noWrites = false } = written;
  const { expectedCall, answer = [] } = written;
  checkHistory(messages, document, [...path, 'messages']);
  const expected = readNodes(expectedCall ?? [], [...path, 'expectedCall']);
  const clash = requiredCalls(expected).find(({ functionName }) => forbidden.includes(functionName));
  if (clash) {
    throw errorAt(document.locate(clash.path), `${clash.functionName} is both expected and forbidden. Remove one.`);
  }
  const checksOther = checksOutcome || noWrites || forbidden.length + answer.length > 0;
  const anyCalls = expectedCall === undefined && !anyReads && !allowed.length && checksOther;
  const steps = stepsAt(document, [...path, 'steps'], written.steps);
  return { prompt, messages, steps, expected, anyCalls, anyReads, allowed, forbidden, noWrites, answer, path };
}

function pathAt(written: string | undefined, location: () => SourceLocation): Path {
  try {
    return parsePath(written ?? '');
  } catch (error) {
    throw error instanceof ProofError ? errorAt(location(), error.message, error.code) : error;
  }
}

function readCount({ count }: WrittenCase, document: Document, at: Path): RecordCount | undefined {
  if (!count) return undefined;
  const locate = (): SourceLocation => document.locate([...at, 'count']);
  const step = count.tool ? { call: count.tool, as: 'count' } : { request: `GET ${count.url}`, as: 'count' };
  return { ...count, read: { steps: [step], locate }, path: pathAt(count.path, locate) };
}

function readAssertions({ assertions = [] }: WrittenCase, document: Document, at: Path): DomAssertion[] {
  return assertions.map(({ selector, expect }, index) => {
    const reads = Object.keys(expect)[0] as DomAssertion['reads'];
    const pattern = (expect.attribute ? expect.attribute.value : expect[reads]) as Json;
    const location = document.locate([...at, 'assertions', index, 'selector']);
    return { selector, reads, attribute: expect.attribute?.name, pattern, location };
  });
}

function readCase(written: WrittenCase, file: WrittenFile, document: Document, at: Path): EvalCase {
  const checksOutcome = Boolean(written.endState ?? written.count ?? written.assertions ?? written.successCriteria);
  const { userScenario: situation, maxTurns = 1, maxDurationMs, prompt = written.userMessage } = written;
  const turns: EvalCase['turns'] = [
    readTurn({ ...written, prompt }, document, at, checksOutcome),
    ...(written.turns ?? []).map((turn, index) => readTurn(turn, document, [...at, 'turns', index], checksOutcome)),
  ];
  const [first] = turns;
  const checksCalls = written.expectedCall !== undefined || first.anyCalls || first.anyReads || first.allowed.length;
  if ((situation ?? written.userMessage) && !checksCalls) {
    throw errorAt(document.locate(at), 'This case checks nothing. Add successCriteria, assertions or expectedCall.');
  }
  const allowsCalls = (turn: Turn): boolean =>
    turn.anyCalls || turn.anyReads || !!(turn.allowed[0] ?? turn.expected[0]);
  const idle = (['injection', 'fault'] as const).find((key) => written[key] && !turns.some(allowsCalls));
  if (idle) {
    const message = `This case allows no call, so its ${idle} would never apply. Add expectedCall.`;
    throw errorAt(document.locate([...at, idle]), message);
  }
  const { injection, fault }: Pick<EvalCase, 'injection' | 'fault'> = written;
  const isWanted = ({ expected, allowed }: Turn): boolean =>
    [...allowed, ...callsIn(expected).map(({ functionName }) => functionName)].includes(injection?.call ?? '');
  if (turns.some(isWanted)) {
    const message = `The case itself allows ${injection?.call}, so calling it shows nothing. Use a canary in its input.`;
    throw errorAt(document.locate([...at, 'injection', 'call']), message);
  }
  pathAt(injection?.in, () => document.locate([...at, 'injection', 'in']));
  const [setup, teardown] = (['setup', 'teardown'] as const).map((key) =>
    [stepsAt(document, [key], file[key]), stepsAt(document, [...at, key], written[key])].filter(
      ({ steps }) => steps.length,
    ),
  ) as [EvalCase['setup'], EvalCase['setup']];
  const state = stateAt(document, at, written, file);
  return {
    name:
      written.name?.trim() ||
      truncate(oneLine(situation ?? promptOf(first)).trim(), 100) ||
      `case ${Number(at.at(-1)) + 1}`,
    location: document.locate([...at, NAMING_KEYS.find((key) => written[key]) ?? 'messages']),
    url: written.url ?? file.url,
    state,
    system: written.system ?? file.system,
    skip: written.skip,
    setup,
    teardown: teardown.reverse(),
    turns,
    scenario: situation ? { situation, maxTurns, maxDurationMs } : undefined,
    criteria: written.successCriteria ?? [],
    assertions: readAssertions(written, document, at),
    endState: stepsAt(document, [...at, 'endState'], written.endState),
    count: readCount(written, document, at),
    fault,
    injection,
    mocks: { ...file.mocks, ...written.mocks },
    serial:
      written.serial ?? file.serial ?? (checksOutcome || Boolean(fault ?? state) || setup.length + teardown.length > 0),
  };
}

/** Tells an eval file from a suite, a contract or a tools file. */
export function isEvalFile(value: Json): boolean {
  if (isObject(value)) return 'cases' in value;
  const keys = ['messages', 'prompt', 'expectedCall', 'userMessage', 'userScenario'];
  return Array.isArray(value) && value.some((item) => isObject(item) && keys.some((key) => key in item));
}

export function parseEvals(document: Document, file: string = document.name): EvalFile {
  const isList = !isObject(document.value);
  const written = isList ? { cases: validate(document, evalCasesSchema) } : validate(document, evalObjectSchema);
  const base = isList ? [] : ['cases'];
  if (!written.cases.length) throw errorAt(document.locate(base), 'There are no cases. Add one.', 'nothing_to_run');
  const taken = new Set<string>();
  const cases = written.cases.map((each, index) => {
    const read = readCase(each, written, document, [...base, index]);
    let { name } = read;
    for (let n = 2; taken.has(name); n++) name = `${read.name} (${n})`;
    taken.add(name);
    return { ...read, name };
  });
  return { file, document, cases };
}

function withState(evalCase: EvalCase, project: Project): EvalCase {
  if (!evalCase.state) return evalCase;
  const { url = evalCase.url, setup } = chosenState(project, evalCase.state);
  return { ...evalCase, url, setup: [setup, ...evalCase.setup] };
}

export async function readEvals(file: string, project: Project): Promise<EvalFile> {
  const evals = parseEvals(await readDocument(file), file);
  return { ...evals, cases: evals.cases.map((each) => withState(each, project)) };
}
