import { checkError, environmentError, type ProofError } from '../../util/errors.ts';
import type { Evidence } from './format.ts';

/** Why the gates did not all pass, or undefined. */
export function gatesProblem({ result, gates, repeat }: Evidence): ProofError | undefined {
  if (result === 'passed') return undefined;
  const gate = [...gates, ...(repeat?.gates ?? [])].find(({ status }) => status === result);
  const subject = gate ? `The gate "${gate.name}"` : 'A gate';
  const where = repeat ? ' in the clean checkout' : '';
  const reason = gate?.reason ? ` ${gate.reason}` : '';
  return result === 'failed'
    ? checkError('gate_failed', `${subject} failed${where}.${reason}`)
    : environmentError('gate_blocked', `${subject} could not run${where}.${reason}`);
}
