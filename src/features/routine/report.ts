import type { RoutineResult } from '../../model/routine-run.ts';
import type { Redactor } from '../../semantics/redact.ts';
import { EXIT, type ExitCode, ProofError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { commandLine } from '../../util/text.ts';

const EXITS: Record<RoutineResult['status'], ExitCode> = {
  completed: EXIT.ok,
  blocked: EXIT.failed,
  failed: EXIT.failed,
  busy: EXIT.environment,
  needs_confirmation: EXIT.person,
  needs_choice: EXIT.person,
  wrong_account: EXIT.person,
  declined: EXIT.person,
  awaiting_user: EXIT.person,
  outcome_unknown: EXIT.person,
};

/** The token is the one secret that its reader needs. */
function redacted(result: RoutineResult, redactor: Redactor): RoutineResult {
  if (result.status !== 'needs_confirmation') return redactor.value(result);
  const { token, ...confirmation } = result.confirmation;
  const rest = redactor.value({ ...result, confirmation });
  return { ...rest, confirmation: { token, ...rest.confirmation } };
}

/** A result as a command reports it: without secrets, and with the error that gives its exit code. */
export function reportRun(
  result: RoutineResult,
  file: string,
  redactor: Redactor,
): { data: RoutineResult; problem?: ProofError } {
  const message = result.message.replace('routine review FILE', () =>
    commandLine(['routine', 'review', displayPath(file)]),
  );
  const data = redacted({ ...result, message }, redactor);
  const code = result.status === 'blocked' ? result.reason : result.status;
  return { data, problem: EXITS[result.status] ? new ProofError(code, data.message, EXITS[result.status]) : undefined };
}
