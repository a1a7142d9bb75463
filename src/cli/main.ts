#!/usr/bin/env node
import { Redactor } from '../semantics/redact.ts';
import { asProofError, EXIT, interruptedError, type ProofError, systemCode } from '../util/errors.ts';
import { printOutcome } from './print.ts';
import { runProgram } from './program.ts';

/** How long a command may take to keep its results after Ctrl-C. */
const GRACE_MS = 10_000;

const argv = process.argv.slice(2);
const interrupt = new AbortController();

/** Exiting runs the tasks that end browsers and servers. */
function exitWith(problem: ProofError): never {
  process.exit(printOutcome({ data: null, problem }, argv.includes('--json'), new Redactor()));
}

let firstSignalAt = 0;
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.on(name, () => {
    // npm passes on the signal that the terminal has already sent; that is not a second Ctrl-C.
    if (firstSignalAt && Date.now() - firstSignalAt > 500) exitWith(interruptedError());
    firstSignalAt ||= Date.now();
    interrupt.abort();
    setTimeout(() => exitWith(interruptedError()), GRACE_MS).unref();
  });
}
process.on('uncaughtException', (error) => exitWith(asProofError(error)));
process.stderr.on('error', () => {});
process.stdout.on('error', (error) => {
  // A reader such as `head` has seen enough.
  if (systemCode(error) === 'EPIPE') interrupt.abort();
  else {
    process.stderr.write(`✗ Cannot write to standard output: ${error.message}\n`);
    process.exit(EXIT.environment);
  }
});

const exitCode = await runProgram(argv, interrupt.signal);
// Idle sockets and standard input would keep the process alive; the empty writes wait for both pipes to drain.
process.stderr.write('', () => process.stdout.write('', () => process.exit(exitCode)));
