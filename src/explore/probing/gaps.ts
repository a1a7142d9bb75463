import { show } from '../../util/text.ts';
import type { Observation } from '../audit.ts';
import { accepted } from './probe-tool.ts';

/** What the probes of a tool could not show. */
export function gapsIn(observations: Observation[], pageOrigin: string): string[] {
  const [first] = observations;
  if (!first) return [];
  const gaps: string[] = [];
  const excused = observations.find(
    ({ excuse, writes, probe }) => excuse && !writes.length && probe.validity !== 'invalid',
  );
  if (excused?.excuse) gaps.push(excused.excuse);
  if (first.probe.validity === 'unchecked')
    gaps.push('Its schema cannot be applied in full, so no input is known to be valid.');
  if (observations.some(({ call }) => call.status === 'awaiting_user')) {
    gaps.push('Its form waits for a person, so what it does once submitted was not seen.');
  } else if (observations.some(({ writes, probe }) => writes.length && probe.validity !== 'invalid')) {
    gaps.push('Its write was held back, so what it does with the answer was not seen.');
  }
  const faulty = observations.some(
    ({ crash, call, excuse }) => crash || excuse || call.returned || call.status === 'timed_out',
  );
  if (!faulty && !observations.some(accepted)) {
    const answer = show(first.call.error ?? first.call.value, 100);
    gaps.push(
      `It turned down every input, as with ${answer}. Give it one under check.tools.${first.call.toolName}.inputs in the config.`,
    );
  }
  if (first.call.origin !== pageOrigin && observations.some(({ probe }) => probe.kind === 'markup')) {
    gaps.push('Markup was not looked for in its frame, which has another origin.');
  }
  return gaps;
}
