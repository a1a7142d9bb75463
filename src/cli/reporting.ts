// The flags of every command that writes reports.
import { type Command, InvalidArgumentError } from 'commander';
import type { ReportOptions } from '../api/reports.ts';
import { creatableFolder, parseChoices } from '../report/reporter-choice.ts';
import { REPORTERS, STDOUT } from '../report/reporters.ts';
import { messageOf, usageError } from '../util/errors.ts';

export { reporterNamed } from '../report/reporter-choice.ts';

export type ReportFlags = Pick<ReportOptions, 'reporter' | 'outputDir'>;

/** Lets commander name the flag in the parser's error. */
function flagParser<T>(parse: (text: string, earlier?: T) => T): (text: string, earlier?: T) => T {
  return (text, earlier) => {
    try {
      return parse(text, earlier);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

/** Adds `--reporter` and `--output-dir`. A wrong value ends the command before anything runs. */
export function addReportFlags(command: Command): Command {
  const names = Object.keys(REPORTERS).join(', ');
  return command
    .option(
      '--reporter <name[=file]>',
      `${names}, or ./file.mjs; repeatable or comma-separated; =- prints it`,
      flagParser(parseChoices),
    )
    .option(
      '-o, --output-dir <dir>',
      'where reports without a file go (default: .webmcp-proof/reports)',
      flagParser(creatableFolder),
    )
    .hook('preAction', (self) => {
      const { json, reporter = [] } = self.optsWithGlobals<ReportFlags & { json?: boolean }>();
      if (json && reporter.some(({ file }) => file === STDOUT)) {
        throw usageError('usage', '--json takes standard output for itself. Give the reporter a file.');
      }
    });
}
