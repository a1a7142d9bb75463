import { envelope } from '../api/envelope.ts';
import type { Redactor } from '../semantics/redact.ts';
import { EXIT, type ExitCode } from '../util/errors.ts';
import { styleFor } from '../util/style.ts';
import { printable } from '../util/text.ts';
import type { Outcome } from './command.ts';

/** One line of JSON that is safe in a terminal too: JSON.stringify leaves C1 controls and direction marks in. */
export function jsonLine(value: unknown): string {
  return `${printable(JSON.stringify(value))}\n`;
}

export function printOutcome(outcome: Outcome, json: boolean, redactor: Redactor): ExitCode {
  const { problem } = outcome;
  const asDocument = json && !outcome.streamed;
  if (asDocument) process.stdout.write(jsonLine(envelope(outcome.data, problem, redactor)));
  else {
    const text = typeof outcome.text === 'function' ? outcome.text() : outcome.text;
    if (text) process.stdout.write(`${text.trimEnd()}\n`);
  }
  if (problem && !asDocument && !outcome.explained) {
    process.stderr.write(`${styleFor(process.stderr).red('✗')} ${printable(redactor.text(problem.message))}\n`);
  }
  return problem?.exitCode ?? EXIT.ok;
}
