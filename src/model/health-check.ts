import type { ProofError } from '../util/errors.ts';

/** One thing that `doctor` looked at. */
export interface HealthCheck {
  name: string;
  status: 'ok' | 'warning' | 'failed' | 'not_tested';
  message: string;
  problem?: ProofError;
}

export function failed(name: string, problem: ProofError): HealthCheck {
  return { name, status: 'failed', message: problem.message, problem };
}
