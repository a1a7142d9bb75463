// Follows every way of reading the calls at once, so that an optional or unordered call never takes what another needs.
import { usageError } from '../../../util/errors.ts';
import { stableJson } from '../../../util/json.ts';
import { type ExpectedCall, type ExpectedNode, requiredCalls } from '../format/cases.ts';

/** Which call each `as` name stands for. */
export type Bindings = Readonly<Record<string, number>>;

/** What the matcher needs to know of the call with a given index. */
export interface Judge {
  fits(node: ExpectedCall, call: number, bound: Bindings): boolean;
  /** It may stand where the case says `anyReads`. */
  isRead(call: number): boolean;
  /** It may stand anywhere. */
  isFree(call: number): boolean;
}

/** One way of reading the calls so far. */
export interface Reading {
  todo: readonly ExpectedNode[];
  bound: Bindings;
  claims: readonly { node: ExpectedCall; call: number }[];
}

export interface SequenceMatch {
  matched: boolean;
  /** The first call that no reading has a place for. */
  stuckAt?: number;
  /** If matched, the complete readings. Otherwise those that came furthest, the nearest to complete first. */
  readings: Reading[];
}

const MOST_READINGS = 20_000;

type Move = [node: ExpectedNode, rest: ExpectedNode[]];

/** Each node that can take the next call, with what is then left to do. */
function* moves(todo: readonly ExpectedNode[]): Generator<Move> {
  for (const [at, node] of todo.entries()) {
    const later = todo.slice(at + 1);
    if (node.kind === 'call') yield [node, later];
    else if (node.kind === 'reads') yield [node, [node, ...later]];
    else if (node.kind === 'ordered') for (const [next, rest] of moves(node.nodes)) yield [next, [...rest, ...later]];
    else {
      // Equal members are interchangeable, so only the first of them is tried.
      for (const [index, member] of node.nodes.entries()) {
        if (node.nodes.findIndex((other) => identify(other) === identify(member)) < index) continue;
        const others = node.nodes.toSpliced(index, 1);
        const group: ExpectedNode[] = others.length ? [{ kind: 'unordered', optional: false, nodes: others }] : [];
        for (const [next, rest] of moves([member])) yield [next, [...rest, ...group, ...later]];
      }
    }
    if (requiredCalls([node]).length) return;
  }
}

const identities = new WeakMap<ExpectedNode, string>();
const callNumbers = new Map<string, string>();

/** A short text that is the same for nodes that say the same. */
function identify(node: ExpectedNode): string {
  let identity = identities.get(node);
  if (identity !== undefined) return identity;
  if (node.kind === 'call') {
    const text = stableJson({ ...node, path: undefined });
    identity = callNumbers.get(text) ?? String(callNumbers.size);
    callNumbers.set(text, identity);
  } else identity = `${node.kind[0]}${node.optional ? '?' : ''}(${node.nodes.map(identify)})`;
  identities.set(node, identity);
  return identity;
}

/** The calls that could come next. */
export function nextCalls({ todo }: Reading): ExpectedCall[] {
  return [...moves(todo)].flatMap(([node]) => (node.kind === 'call' ? [node] : []));
}

function advance(readings: readonly Reading[], call: number, judge: Judge): Reading[] {
  const found = new Map<string, Reading>();
  const add = (reading: Reading): void => {
    const key = `${reading.todo.map(identify)} ${stableJson(reading.bound)}`;
    if (!found.has(key)) found.set(key, reading);
    if (found.size <= MOST_READINGS) return;
    throw usageError(
      'too_ambiguous',
      `The calls fit expectedCall in more than ${MOST_READINGS} ways. Tell its unordered calls apart by their arguments.`,
    );
  };
  for (const reading of readings) {
    for (const [node, todo] of moves(reading.todo)) {
      if (node.kind !== 'call') {
        if (judge.isRead(call)) add({ ...reading, todo });
      } else if (judge.fits(node, call, reading.bound)) {
        const bound = node.as ? { ...reading.bound, [node.as]: call } : reading.bound;
        add({ todo, bound, claims: [...reading.claims, { node, call }] });
      }
    }
    if (judge.isFree(call)) add(reading);
  }
  return [...found.values()];
}

/** Matches the calls with these indexes against the nodes. `starts` are the names that earlier turns may have bound. */
export function matchSequence(
  nodes: readonly ExpectedNode[],
  calls: readonly number[],
  judge: Judge,
  starts: readonly Bindings[] = [{}],
): SequenceMatch {
  let readings: Reading[] = starts.map((bound) => ({ todo: nodes, bound, claims: [] }));
  const left = (reading: Reading): number => requiredCalls(reading.todo).length;
  const nearestFirst = (): Reading[] => readings.toSorted((a, b) => left(a) - left(b));
  for (const call of calls) {
    const next = advance(readings, call, judge);
    if (!next.length) return { matched: false, stuckAt: call, readings: nearestFirst() };
    readings = next;
  }
  const complete = readings.filter((reading) => !left(reading));
  return complete.length ? { matched: true, readings: complete } : { matched: false, readings: nearestFirst() };
}
