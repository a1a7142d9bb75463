import type { Command } from 'commander';
import type { ProofError } from '../util/errors.ts';
import type { Context } from './context.ts';

/** What a command hands back. The door prints it and sets the exit code. */
export interface Outcome {
  /** The `data` of `--json`. Pass anything from a page or a user through the redactor first. */
  data: unknown;
  /** What a person sees on stdout. Text from a page must have passed `printable`. Only called without `--json`. */
  text?: () => string;
  /** Sets the exit code, `error` and `code`. A thrown ProofError does the same. */
  problem?: ProofError;
  /** The text tells the problem already, so it is not printed again. */
  told?: boolean;
  /** The command wrote stdout itself, line by line, so no closing document follows. */
  streamed?: boolean;
}

/** Makes a commander action. `args` are the positional arguments as commander gives them, `flags` the command's own. */
export type Act = <Args extends unknown[], Flags>(
  run: (context: Context, args: Args, flags: Flags) => Promise<Outcome>,
) => (...given: unknown[]) => Promise<void>;

/** A file in commands/ exports one of these as `define`. Heavy modules are imported inside the action. */
export type Define = (program: Command, act: Act) => void;

/** The closing lines of a command's help. */
export function examples(...lines: string[]): string {
  return `\nExample${lines.length > 1 ? 's' : ''}:\n${lines.map((line) => `  webmcp-proof ${line}`).join('\n')}`;
}
