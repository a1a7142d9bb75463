import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchSequence } from '../../../src/features/eval/grading/sequence.ts';

// Calls are letters. A node for `a` takes `a` or `A`; one for `A` takes only `A`. `r` is a read.
const fits = (node, letter) => letter === node.functionName || letter.toLowerCase() === node.functionName;
const leaf = (functionName, optional = false) => ({ kind: 'call', functionName, optional, path: [] });

const { node } = fc.letrec((tie) => ({
  node: fc.oneof(
    { maxDepth: 2 },
    { weight: 6, arbitrary: fc.tuple(fc.constantFrom(...'aAbr'), fc.boolean()).map((parts) => leaf(...parts)) },
    { weight: 1, arbitrary: fc.constant({ kind: 'reads', optional: true, nodes: [] }) },
    {
      weight: 4,
      arbitrary: fc.record({
        kind: fc.constantFrom('ordered', 'unordered'),
        optional: fc.boolean(),
        nodes: fc.array(tie('node'), { maxLength: 3 }),
      }),
    },
  ),
}));

const orders = (items) =>
  items.length ? items.flatMap((item, at) => orders(items.toSpliced(at, 1)).map((rest) => [item, ...rest])) : [[]];

/** Tries every order of every group and every way to cut the calls. */
function takes(node, calls) {
  if (node.optional && !calls.length) return true;
  if (node.kind === 'call') return calls.length === 1 && fits(node, calls[0]);
  if (node.kind === 'reads') return calls.every((letter) => letter === 'r');
  return (node.kind === 'ordered' ? [node.nodes] : orders(node.nodes)).some((nodes) => inRow(nodes, calls));
}

function inRow([first, ...rest], calls) {
  if (!first) return !calls.length;
  return [...calls, 0].some((_, cut) => takes(first, calls.slice(0, cut)) && inRow(rest, calls.slice(cut)));
}

/** Tries leaving out every choice of the calls that may stand anywhere. */
function bruteForce(nodes, calls, free, from = 0) {
  const at = calls.indexOf(free, from);
  if (at < 0) return inRow(nodes, calls);
  return bruteForce(nodes, calls, free, at + 1) || bruteForce(nodes, calls.toSpliced(at, 1), free, at);
}

function matched(nodes, calls, free) {
  const judge = {
    fits: (node, at) => fits(node, calls[at]),
    isRead: (at) => calls[at] === 'r',
    isFree: (at) => calls[at] === free,
  };
  return matchSequence(nodes, [...calls.keys()], judge).matched;
}

test('the matcher agrees with brute force', () => {
  const verdicts = { true: 0, false: 0 };
  const calls = fc.array(fc.constantFrom(...'aAbr'), { maxLength: 5 });
  const agrees = (nodes, made, free) => {
    const verdict = bruteForce(nodes, made, free);
    verdicts[verdict]++;
    return matched(nodes, made, free) === verdict;
  };
  fc.assert(fc.property(fc.array(node, { maxLength: 3 }), calls, fc.constantFrom('r', 'a', '', ''), agrees), {
    seed: 4,
    numRuns: 20_000,
  });
  expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(2_000);
});

test('a large unordered group does not try every order', () => {
  const names = Array.from({ length: 60 }, (_, at) => (at < 30 ? 'same' : `tool${at}`));
  const group = [{ kind: 'unordered', optional: false, nodes: names.map((name) => leaf(name)) }];
  expect(matched(group, names.toReversed())).toBe(true);
  expect(matched(group, names.slice(1))).toBe(false);
});
