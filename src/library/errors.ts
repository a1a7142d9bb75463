import type { CallRecord } from '../model/records.ts';
import { outcomeProblem } from '../semantics/outcome.ts';
import type { Redactor } from '../semantics/redact.ts';
import { checkError, ProofError } from '../util/errors.ts';
import { printable, show } from '../util/text.ts';
import type { CallOptions } from './types.ts';

/** Why a call did not end as expected, or undefined. The error's `data` is the call record. */
export function unexpectedResultError(
  record: CallRecord,
  { status: expected, outcome }: Pick<CallOptions, 'status' | 'outcome'>,
  redactor: Redactor,
): ProofError | undefined {
  const call = redactor.value(record);
  const { status, toolName, errorSource: source } = call;
  const statusMatches = status === (expected ?? (outcome ? status : 'completed'));
  const outcomeMatches = !outcome || outcome === call.outcome;
  if (statusMatches && outcomeMatches && !(status === 'completed' && call.outputErrors)) return undefined;
  const { code, message, exitCode } =
    outcomeProblem(call) ?? checkError('expectation_failed', `${toolName} completed with ${show(call.value)}.`);
  const advice = expected || status === 'timed_out' ? '' : ` If that is right, pass { status: '${status}' }.`;
  const lines = [
    message,
    // Not as URL:line:column, which test runners would take for a line of the stack.
    source && `Thrown in line ${source.line} of ${source.url}`,
    !statusMatches && `Its status is ${status}, expected ${expected ?? 'completed'}.${advice}`,
    !outcomeMatches && `Its outcome is ${call.outcome}, expected ${outcome}.`,
  ];
  return new ProofError(code, lines.filter(Boolean).join('\n'), exitCode, call);
}

/** Wraps a public method: its errors are redacted, safe to print, and carry the caller's stack. */
export async function withCallerStack<T>(
  redactor: Redactor,
  work: () => Promise<T>,
  caller: Error = new Error(),
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof ProofError)) throw error;
    const { code, message, exitCode, data } = error;
    const wrapped = new ProofError(code, printable(redactor.text(message)), exitCode, redactor.value(data));
    wrapped.stack = `${wrapped.name}: ${wrapped.message}${caller.stack?.replace(/^.*\n.*/, '') ?? ''}`;
    throw wrapped;
  }
}
