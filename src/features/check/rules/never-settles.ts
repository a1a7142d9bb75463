import { describeEffect } from '../../../model/calls.ts';
import { duration } from '../../../util/text.ts';
import { eachCall, type Rule } from '../rule.ts';

export const neverSettles: Rule = {
  summary: 'A call never resolves or rejects.',
  severity: 'error',
  fix: 'Resolve or reject on every path, and give each wait a timeout. If it is only slow, raise --timeout.',
  judge: eachCall(({ probe, call, inconclusive, caveat }) => {
    if (call.status !== 'timed_out' || inconclusive) return undefined;
    const open = call.effects.filter((effect) => effect.kind === 'request' && effect.status === null && !effect.held);
    const errors = call.effects.filter((effect) => effect.kind === 'page-error');
    const invalid = probe.validity === 'invalid';
    return {
      message: `It did not resolve or reject within ${duration(call.durationMs)}${invalid ? ' on input that its schema forbids' : ''}.`,
      evidence: [...[...errors, ...open].slice(0, 3).map(describeEffect), ...(caveat ? [caveat] : [])],
      severity: invalid || caveat ? 'warning' : undefined,
    };
  }),
};
