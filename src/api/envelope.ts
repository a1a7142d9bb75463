import type { Redactor } from '../semantics/redact.ts';
import type { ProofError } from '../util/errors.ts';

/** The document of `--json`. */
export type Envelope = {
  success: boolean;
  data: unknown;
  error: string | null;
  code: string;
};

export function envelope(data: unknown, problem: ProofError | undefined, redactor: Redactor): Envelope {
  return {
    success: !problem,
    data: data ?? null,
    error: problem ? redactor.text(problem.message) : null,
    code: problem?.code ?? 'ok',
  };
}
