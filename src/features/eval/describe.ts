// What a case asks for, in lines for people.
import { describePattern } from '../../model/match.ts';
import { titleOf } from '../../runtime/steps/plan.ts';
import { show } from '../../util/text.ts';
import type { EvalCase, ExpectedNode, Turn } from './format/cases.ts';

function describeNode(node: ExpectedNode): string[] {
  if (node.kind === 'reads') return ['any reads'];
  const optional = node.optional ? ' (optional)' : '';
  if (node.kind !== 'call') {
    const heading = `${node.kind === 'ordered' ? 'in this order' : 'in any order'}${optional}:`;
    return [heading, ...node.nodes.flatMap(describeNode).map((line) => `  ${line}`)];
  }
  const input = node.arguments ? ` ${show(node.arguments, 2_000)}` : '';
  const ending = [node.status, node.result === undefined ? undefined : show(node.result)].filter(Boolean).join(' ');
  return [`${node.functionName}${input}${ending && ` → ${ending}`}${optional}`];
}

function describeTurn({ expected, anyCalls, anyReads, allowed, forbidden, noWrites, answer }: Turn): string[] {
  const lines = [
    ...expected.flatMap(describeNode),
    ...(anyCalls ? ['any calls'] : []),
    ...(anyReads ? ['any reads, anywhere'] : []),
    ...(allowed.length ? [`anywhere: ${allowed.join(', ')}`] : []),
  ];
  return [
    ...(lines.length ? lines : ['no call']),
    ...(forbidden.length ? [`never: ${forbidden.join(', ')}`] : []),
    ...(noWrites ? ['no write'] : []),
    ...(answer.length ? [`an answer with ${answer.map(describePattern).join(' and ')}`] : []),
  ];
}

export function describeCase({ turns, endState, assertions, count, criteria }: EvalCase): string[] {
  return [
    ...turns.flatMap((turn, at) => [...(at ? [`turn ${at + 1}:`] : []), ...describeTurn(turn)]),
    ...(endState.steps.length ? [`end state: ${endState.steps.map(titleOf).join('; ')}`] : []),
    ...assertions.map(
      ({ selector, reads, attribute = reads, pattern }) =>
        `end state: ${selector} ${attribute}: ${describePattern(pattern)}`,
    ),
    ...(count ? [`a count that grows by ${count.grows}`] : []),
    ...criteria.map((criterion) => `model-judged: ${criterion}`),
  ];
}
