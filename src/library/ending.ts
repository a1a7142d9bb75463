import type { CallRecord } from '../model/records.ts';
import { outcomeProblem } from '../semantics/outcome.ts';
import type { Redactor } from '../semantics/redact.ts';
import { checkError, ProofError } from '../util/errors.ts';
import { printable, show } from '../util/text.ts';
import type { CallOptions } from './types.ts';

/** Why a call did not end as wanted, or undefined. The error's `data` is the call record. */
export function endingProblem(
  record: CallRecord,
  { status: wanted, outcome }: Pick<CallOptions, 'status' | 'outcome'>,
  redactor: Redactor,
): ProofError | undefined {
  const call = redactor.value(record);
  const { status, toolName, errorSource: source } = call;
  const holds = status === (wanted ?? (outcome ? status : 'completed'));
  const outcomeHolds = !outcome || outcome === call.outcome;
  if (holds && outcomeHolds && !(status === 'completed' && call.outputErrors)) return undefined;
  const { code, message, exitCode } =
    outcomeProblem(call) ?? checkError('expectation_failed', `${toolName} completed with ${show(call.value)}.`);
  const advice = wanted || status === 'timed_out' ? '' : ` If that is right, pass { status: '${status}' }.`;
  const lines = [
    message,
    // Not as URL:line:column, which test runners would take for a line of the stack.
    source && `Thrown in line ${source.line} of ${source.url}`,
    !holds && `Its status is ${status}, expected ${wanted ?? 'completed'}.${advice}`,
    !outcomeHolds && `Its outcome is ${call.outcome}, expected ${outcome}.`,
  ];
  return new ProofError(code, lines.filter(Boolean).join('\n'), exitCode, call);
}

/** Runs `work` for a test. What it throws has no secrets, is safe to print, and points at the caller's line. */
export async function forCaller<T>(
  redactor: Redactor,
  work: () => Promise<T>,
  caller: Error = new Error(),
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof ProofError)) throw error;
    const { code, message, exitCode, data } = error;
    const told = new ProofError(code, printable(redactor.text(message)), exitCode, redactor.value(data));
    told.stack = `${told.name}: ${told.message}${caller.stack?.replace(/^.*\n.*/, '') ?? ''}`;
    throw told;
  }
}
