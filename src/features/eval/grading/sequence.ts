// Follows every possible alignment of the calls at once, so that an optional or unordered call never takes what another needs.
import { usageError } from '../../../util/errors.ts';
import { stableJson } from '../../../util/json.ts';
import { type ExpectedCall, type ExpectedNode, requiredCalls } from '../format/cases.ts';

/** Which call each `as` name stands for. */
export type Bindings = Readonly<Record<string, number>>;

/** What the matcher needs to know of the call with a given index. */
export interface CallPredicates {
  fits(node: ExpectedCall, call: number, bound: Bindings): boolean;
  /** It is allowed where the case says `anyReads`. */
  isRead(call: number): boolean;
  /** It is allowed anywhere. */
  isFree(call: number): boolean;
}

/** One way to match the calls so far to the expected ones. */
export interface Alignment {
  todo: readonly ExpectedNode[];
  bound: Bindings;
  claims: readonly { node: ExpectedCall; call: number }[];
}

export interface SequenceMatch {
  matched: boolean;
  /** The first call that no alignment has a place for. */
  stuckAt?: number;
  /** If matched, the complete alignments. Otherwise those that came furthest, the nearest to complete first. */
  alignments: Alignment[];
}

const MAX_ALIGNMENTS = 20_000;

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
export function nextCalls({ todo }: Alignment): ExpectedCall[] {
  return [...moves(todo)].flatMap(([node]) => (node.kind === 'call' ? [node] : []));
}

function advance(alignments: readonly Alignment[], call: number, predicates: CallPredicates): Alignment[] {
  const found = new Map<string, Alignment>();
  const add = (alignment: Alignment): void => {
    const key = `${alignment.todo.map(identify)} ${stableJson(alignment.bound)}`;
    if (!found.has(key)) found.set(key, alignment);
    if (found.size <= MAX_ALIGNMENTS) return;
    throw usageError(
      'too_ambiguous',
      `The calls fit expectedCall in more than ${MAX_ALIGNMENTS} ways. Tell its unordered calls apart by their arguments.`,
    );
  };
  for (const alignment of alignments) {
    for (const [node, todo] of moves(alignment.todo)) {
      if (node.kind !== 'call') {
        if (predicates.isRead(call)) add({ ...alignment, todo });
      } else if (predicates.fits(node, call, alignment.bound)) {
        const bound = node.as ? { ...alignment.bound, [node.as]: call } : alignment.bound;
        add({ todo, bound, claims: [...alignment.claims, { node, call }] });
      }
    }
    if (predicates.isFree(call)) add(alignment);
  }
  return [...found.values()];
}

/** Matches the calls with these indexes against the nodes. `starts` are the names that earlier turns may have bound. */
export function matchSequence(
  nodes: readonly ExpectedNode[],
  calls: readonly number[],
  predicates: CallPredicates,
  starts: readonly Bindings[] = [{}],
): SequenceMatch {
  let alignments: Alignment[] = starts.map((bound) => ({ todo: nodes, bound, claims: [] }));
  const left = (alignment: Alignment): number => requiredCalls(alignment.todo).length;
  const nearestFirst = (): Alignment[] => alignments.toSorted((a, b) => left(a) - left(b));
  for (const call of calls) {
    const next = advance(alignments, call, predicates);
    if (!next.length) return { matched: false, stuckAt: call, alignments: nearestFirst() };
    alignments = next;
  }
  const complete = alignments.filter((alignment) => !left(alignment));
  return complete.length ? { matched: true, alignments: complete } : { matched: false, alignments: nearestFirst() };
}
