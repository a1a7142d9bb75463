export const EXIT = { ok: 0, failed: 1, usage: 2, environment: 3, person: 4, interrupted: 130 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A failure that we can explain. Its message states the fact and then the fix. */
export class ProofError extends Error {
  override readonly name = 'ProofError';
  /** A stable code that scripts may rely on. */
  readonly code: string;
  readonly exitCode: ExitCode;
  readonly data: unknown;

  constructor(code: string, message: string, exitCode: ExitCode, data?: unknown) {
    super(message);
    this.code = code;
    this.exitCode = exitCode;
    this.data = data;
  }
}

/** The site or the model failed a check. */
export function checkError(code: string, message: string, data?: unknown): ProofError {
  return new ProofError(code, message, EXIT.failed, data);
}

/** The command line or a file is wrong. */
export function usageError(code: string, message: string, data?: unknown): ProofError {
  return new ProofError(code, message, EXIT.usage, data);
}

/** The machine, the network or a server was not ready; trying again may help. */
export function environmentError(code: string, message: string, data?: unknown): ProofError {
  return new ProofError(code, message, EXIT.environment, data);
}

/** A person must decide. */
export function personError(code: string, message: string, data?: unknown): ProofError {
  return new ProofError(code, message, EXIT.person, data);
}

export function interruptedError(): ProofError {
  return new ProofError('interrupted', 'Interrupted before the end.', EXIT.interrupted);
}

// A failed check outranks the environment, so that retrying on 3 hides no failure.
const PRECEDENCE: ExitCode[] = [EXIT.interrupted, EXIT.usage, EXIT.failed, EXIT.environment, EXIT.person];

/** The problem that decides the exit code when several apply. */
export function worstProblem(problems: (ProofError | undefined)[]): ProofError | undefined {
  const found = problems.filter((problem) => problem !== undefined);
  return found.sort((a, b) => PRECEDENCE.indexOf(a.exitCode) - PRECEDENCE.indexOf(b.exitCode))[0];
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node.js system error, such as ENOENT. */
export function systemCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** Anything thrown, as a ProofError. An unexpected error is never a pass, and never the site's fault. */
export function asProofError(error: unknown): ProofError {
  if (error instanceof ProofError) return error;
  if (systemCode(error) === 'ENOSPC') {
    return environmentError('disk_full', 'The disk is full. Free some space and run it again.');
  }
  if (process.env.WEBMCP_PROOF_DEBUG) console.error(error);
  const problem = environmentError(
    'internal_error',
    `Unexpected error in webmcp-proof: ${messageOf(error)}\nSet WEBMCP_PROOF_DEBUG=1 for a stack trace, and please report it.`,
  );
  problem.cause = error;
  return problem;
}
