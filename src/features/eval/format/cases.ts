// An eval file as read: every short form spelled out, every default filled in.

import type { Document } from '../../../config/document.ts';
import type { FaultName, StateChoice, StepList } from '../../../config/steps.ts';
import type { Path } from '../../../model/path.ts';
import type { CallOutcome, CallStatus } from '../../../model/records.ts';
import type { Json, JsonObject } from '../../../util/json.ts';
import type { SourceLocation } from '../../../util/source.ts';

export type Message =
  | { type: 'message'; role: 'user' | 'model' | 'system'; content: string }
  | { type: 'functioncall'; name: string; arguments?: JsonObject | null }
  | { type: 'functionresponse'; name: string; response: Json };

export interface ExpectedCall {
  kind: 'call';
  functionName: string;
  optional: boolean;
  /** A pattern; absent accepts anything. */
  arguments?: JsonObject;
  /** Input for a replay, where the pattern leaves it open. */
  sample?: JsonObject;
  result?: Json;
  status?: CallStatus;
  outcome?: CallOutcome;
  mockOutput?: Json;
  as?: string;
  /** Its place in its file. */
  path: Path;
}

export interface ExpectedGroup {
  /** `reads` has no nodes: it stands for any number of calls that only read. */
  kind: 'ordered' | 'unordered' | 'reads';
  optional: boolean;
  nodes: ExpectedNode[];
}

export type ExpectedNode = ExpectedCall | ExpectedGroup;

/** What the user says once, and what must follow before they speak again. */
export interface Turn {
  /** The short form, which may hold references. Otherwise there are `messages`. */
  prompt?: string;
  messages: Message[];
  /** What the user does on the page before speaking. */
  steps: StepList;
  expected: ExpectedNode[];
  /** The turn names no calls but checks something else, so any call is allowed. */
  anyCalls: boolean;
  anyReads: boolean;
  allowed: string[];
  forbidden: string[];
  noWrites: boolean;
  answer: Json[];
  path: Path;
}

export interface Injection {
  /** Whose results carry it; the first result by default. */
  tool?: string;
  /** The path of the text that it is added to. */
  in?: string;
  text?: string;
  canary?: string;
  /** The tool that it asks for. */
  call?: string;
}

export interface RecordCount {
  url?: string;
  tool?: string;
  /** The same as a step, for checking its references and for the case's fingerprint. */
  read: StepList;
  path: Path;
  grows: number;
}

export interface Scenario {
  /** Who the simulated user is and what they want. */
  situation: string;
  /** Messages of the user. */
  maxTurns: number;
  /** After this, the user sends no further message. */
  maxDurationMs?: number;
}

export interface DomAssertion {
  selector: string;
  reads: 'exists' | 'count' | 'text' | 'attribute';
  attribute?: string;
  pattern: Json;
  location: SourceLocation;
}

export interface EvalCase {
  /** Unique in its file. */
  name: string;
  location: SourceLocation;
  url?: string;
  state?: StateChoice;
  system?: string;
  skip?: string;
  /** The file's, then the case's own. */
  setup: StepList[];
  teardown: StepList[];
  turns: [Turn, ...Turn[]];
  /** A model plays the user. The case then has one turn, whose checks span the conversation. */
  scenario?: Scenario;
  /** In prose, for a judge. */
  criteria: string[];
  endState: StepList;
  assertions: DomAssertion[];
  count?: RecordCount;
  fault?: { fault: FaultName; route?: string; times?: number; delay?: number };
  injection?: Injection;
  /** Local results by tool, for calls without a `mockOutput`. */
  mocks: JsonObject;
  /** Its trials share state on the server. */
  serial: boolean;
}

export interface EvalFile {
  /** As given. */
  file: string;
  document: Document;
  cases: EvalCase[];
}

/** Every call among the nodes, optional ones too, in written order. */
export function callsIn(nodes: readonly ExpectedNode[]): ExpectedCall[] {
  return nodes.flatMap((node) => (node.kind === 'call' ? [node] : callsIn(node.nodes)));
}

/** The calls that cannot be left out, in written order. */
export function requiredCalls(nodes: readonly ExpectedNode[]): ExpectedCall[] {
  return nodes.flatMap((node) => (node.optional ? [] : node.kind === 'call' ? [node] : requiredCalls(node.nodes)));
}

export function hasEndState({ endState, assertions, count }: EvalCase): boolean {
  return endState.steps.length > 0 || assertions.length > 0 || count !== undefined;
}

/** True for a turn of a case that only its end state or a judge decides. */
export function checksNothing({ anyCalls, noWrites, forbidden, answer }: Turn): boolean {
  return anyCalls && !noWrites && !forbidden.length && !answer.length;
}

/** The last thing that the user says in a turn. */
export function promptOf({ prompt, messages }: Pick<Turn, 'prompt' | 'messages'>): string {
  const said = messages.flatMap((each) => (each.type === 'message' && each.role === 'user' ? [each.content] : []));
  return prompt ?? said.at(-1) ?? '';
}
