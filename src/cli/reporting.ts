// The flags of every command that writes reports.
import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import type { ReportOptions } from '../api/reports.ts';
import { REPORTERS, type ReporterChoice, type ReporterName, STDOUT } from '../report/reporters.ts';
import { usageError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { didYouMean } from '../util/suggest.ts';

export type ReportFlags = Pick<ReportOptions, 'reporter' | 'outputDir'>;

/** `console` is what webmcp-evals calls `terminal`. */
export function reporterNamed(word: string): ReporterName | undefined {
  if (word === 'console') return 'terminal';
  return Object.hasOwn(REPORTERS, word) ? (word as ReporterName) : undefined;
}

function creatableFolder(path: string): string {
  let nearest = resolve(path);
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  if (existsSync(nearest) && statSync(nearest).isDirectory()) return path;
  throw new InvalidArgumentError(`${displayPath(nearest)} is not a folder. Choose another path.`);
}

function parseChoice(text: string): ReporterChoice {
  const [, written = '', file] = /^([^=:]*)(?:[=:](.*))?$/s.exec(text.trim()) ?? [];
  const name = reporterNamed(written);
  if (!name) {
    const names = Object.keys(REPORTERS);
    throw new InvalidArgumentError(
      `No reporter "${written}".${didYouMean(written, names)} Known: ${names.join(', ')}.`,
    );
  }
  if (file === undefined || file === STDOUT) return { name, file };
  if (!file || /[/\\]$/.test(file) || (existsSync(file) && statSync(file).isDirectory())) {
    throw new InvalidArgumentError(`Name a file after ${name}=, or give a folder with --output-dir.`);
  }
  creatableFolder(dirname(file));
  return { name, file };
}

function parseChoices(text: string, earlier: ReporterChoice[] = []): ReporterChoice[] {
  const choices = [...earlier, ...text.split(',').map(parseChoice)];
  const files = choices.flatMap(({ file }) => (file ? [resolve(file)] : []));
  if (new Set(files).size < files.length) throw new InvalidArgumentError('Give each reporter a file of its own.');
  return choices;
}

/** Adds `--reporter` and `--output-dir`. A wrong value ends the command before anything runs. */
export function addReportFlags(command: Command): Command {
  const names = Object.keys(REPORTERS).join(', ');
  return command
    .option('--reporter <name[=file]>', `${names}; repeatable or comma-separated; =- prints it`, parseChoices)
    .option(
      '-o, --output-dir <dir>',
      'where reports without a file go (default: .webmcp-proof/reports)',
      creatableFolder,
    )
    .hook('preAction', (self) => {
      const { json, reporter = [] } = self.optsWithGlobals<ReportFlags & { json?: boolean }>();
      if (json && reporter.some(({ file }) => file === STDOUT)) {
        throw usageError('usage', '--json takes standard output for itself. Give the reporter a file.');
      }
    });
}
