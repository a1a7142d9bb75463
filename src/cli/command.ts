import type { Command } from 'commander';
import type { Outcome as Result } from '../api/operation.ts';
import type { Context } from './context.ts';

/** What a command returns. `runProgram` prints it and sets the exit code. */
export interface Outcome extends Omit<Result, 'text'> {
  /** What a person sees on stdout. Text from a page must have passed `printable`. */
  text?: string | (() => string);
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
