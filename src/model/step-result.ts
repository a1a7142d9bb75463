import { EXIT, type ExitCode, ProofError } from '../util/errors.ts';
import type { Json } from '../util/json.ts';
import { codeFrame, formatLocation, type SourceLocation } from '../util/source.ts';
import type { CallRecord, Effect } from './records.ts';

/** `invalid` is a fault of the file that shows only while it runs, such as input that breaks the tool's schema. */
export type FailureKind = 'expectation' | 'timeout' | 'environment' | 'invalid';

export interface Failure {
  kind: FailureKind;
  code: string;
  message: string;
  location?: SourceLocation;
  /** In words: `3`, `a number above 4`. */
  expected?: string;
  /** Absent where the value was missing. */
  actual?: Json;
  /** What else was wrong in the same step. */
  others?: string[];
}

export interface StepResult {
  /** Like `call search_trainings`. */
  title: string;
  line: number;
  status: 'passed' | 'failed';
  durationMs: number;
  /** Absent for a test's own steps. */
  phase?: 'setup' | 'teardown';
  call?: CallRecord;
  /** Of a step other than a call. */
  effects?: Effect[];
  response?: { status: number; body?: Json };
}

const EXIT_CODES: Record<FailureKind, ExitCode> = {
  expectation: EXIT.failed,
  timeout: EXIT.failed,
  environment: EXIT.environment,
  invalid: EXIT.usage,
};

export function exitCodeOf({ kind }: Failure): ExitCode {
  return EXIT_CODES[kind];
}

export function failureOf({ code, message, exitCode }: ProofError, location?: SourceLocation): Failure {
  if (exitCode === EXIT.usage) return { kind: 'invalid', code, message, location };
  if (exitCode !== EXIT.failed) return { kind: 'environment', code, message, location };
  return { kind: /(timed_out|unresponsive)$/.test(code) ? 'timeout' : 'expectation', code, message, location };
}

/** The failure as an error that shows its line. `lead` goes before the message. */
export function errorOf(failure: Failure, lead = ''): ProofError {
  const { location, code, message, others = [] } = failure;
  const place = location ? `${formatLocation(location)}: ` : '';
  const frame = location?.excerpt.length ? `\n\n${codeFrame(location)}` : '';
  const text = `${place}${lead}${[message, ...others].join('\n')}${frame}`;
  return new ProofError(code, text, exitCodeOf(failure), { failure });
}
