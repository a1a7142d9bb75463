// The flags and the last step that every command with a run file shares.
import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import colors from 'picocolors';
import type { Run } from '../model/run.ts';
import { REPORTERS, type Reporter } from '../report/reporters.ts';
import { asProofError, type ProofError, usageError, worstProblem } from '../util/errors.ts';
import { displayPath, outputFolder, writeWhole } from '../util/files.ts';
import { didYouMean } from '../util/suggest.ts';
import type { Outcome } from './command.ts';
import type { Context } from './context.ts';

const STDOUT = '-';

interface ReporterChoice {
  name: string;
  /** A path, or `-` for standard output. */
  file?: string;
}

export interface ReportFlags {
  reporter?: ReporterChoice[];
  outputDir?: string;
}

const reporterOf = ({ name }: ReporterChoice): Reporter => REPORTERS[name] as Reporter;

function folderToBe(path: string): string {
  let nearest = resolve(path);
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  if (existsSync(nearest) && statSync(nearest).isDirectory()) return path;
  throw new InvalidArgumentError(`${displayPath(nearest)} is not a folder. Choose another path.`);
}

function parseChoice(text: string): ReporterChoice {
  const [, written = '', file] = /^([^=:]*)(?:[=:](.*))?$/s.exec(text.trim()) ?? [];
  // `console` is what webmcp-evals calls it.
  const name = written === 'console' ? 'terminal' : written;
  if (!Object.hasOwn(REPORTERS, name)) {
    const names = Object.keys(REPORTERS);
    throw new InvalidArgumentError(`No reporter "${name}".${didYouMean(name, names)} Known: ${names.join(', ')}.`);
  }
  if (file === undefined || file === STDOUT) return { name, file };
  if (!file || /[/\\]$/.test(file) || (existsSync(file) && statSync(file).isDirectory())) {
    throw new InvalidArgumentError(`Name a file after ${name}=, or give a folder with --output-dir.`);
  }
  folderToBe(dirname(file));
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
    .option('-o, --output-dir <dir>', 'where reports without a file go (default: .webmcp-proof/reports)', folderToBe)
    .hook('preAction', (self) => {
      const { json, reporter = [] } = self.optsWithGlobals<ReportFlags & { json?: boolean }>();
      if (json && reporter.some(({ file }) => file === STDOUT)) {
        throw usageError('usage', '--json takes standard output for itself. Give the reporter a file.');
      }
    });
}

/** In a folder of the user's, names are steady, so that CI can find them; in ours, no run overwrites another's. */
function defaultFile(runs: Run[], ending: string, outputDir: string | undefined): string {
  const [first, ...others] = runs as [Run, ...Run[]];
  if (outputDir === undefined) {
    return join(outputFolder(process.cwd(), 'reports'), `${first.id}${others.length ? '-merged' : ''}.${ending}`);
  }
  const shard = first.shard ? `-${first.shard.index}-of-${first.shard.total}` : '';
  return join(outputDir, `${others.length ? 'report' : first.kind + shard}.${ending}`);
}

export interface Reports {
  /** What goes to standard output. */
  text: string;
  /** The files written. */
  files: { reporter: string; file: string }[];
  /** A report that could not be written; the others still were. */
  problem?: ProofError;
  /** Whether `text` holds the terminal report, which tells why a run failed. */
  told: boolean;
}

/** Renders the chosen reports of one or more runs. The terminal's is printed too, unless another takes its place. */
export async function writeReports(context: Context, runs: Run[], flags: ReportFlags): Promise<Reports> {
  const { json, failOnSkip } = context.flags;
  const given = flags.reporter ?? [];
  const replaced = given.some(({ name, file }) => file === STDOUT || (name === 'terminal' && !file));
  const reports: Reports = { text: '', files: [], told: false };
  for (const choice of replaced ? given : [{ name: 'terminal' }, ...given]) {
    const { ending, load } = reporterOf(choice);
    try {
      const file = choice.file ?? (ending ? defaultFile(runs, ending, flags.outputDir) : STDOUT);
      if (file === STDOUT && json && choice.name === 'terminal') continue;
      const style = file === STDOUT ? context.style : colors.createColors(false);
      const text = await (await load()).render(runs, { style, failOnSkip });
      if (file !== STDOUT) {
        writeWhole(file, text);
        reports.files.push({ reporter: choice.name, file: displayPath(file) });
        context.progress(`Wrote the ${choice.name} report to ${displayPath(file)}`);
      } else if (json) process.stderr.write(text);
      else {
        reports.text += text;
        reports.told ||= choice.name === 'terminal';
      }
    } catch (error) {
      reports.problem ??= asProofError(error);
    }
  }
  return reports;
}

/** Reads a finished run file, writes its reports and gives the command's outcome. */
export async function finishRun(context: Context, runFile: string, flags: ReportFlags): Promise<Outcome> {
  const [{ readRun }, { runData, runProblem }] = await Promise.all([
    import('../runtime/run-file.ts'),
    import('../report/views.ts'),
  ]);
  const run = await readRun(runFile);
  const reports = await writeReports(context, [run], flags);
  const problem = worstProblem([runProblem(run, context.flags), reports.problem]);
  if (reports.problem && reports.problem !== problem) context.progress(reports.problem.message);
  return {
    data: { ...runData(run), reports: reports.files },
    text: () => reports.text,
    problem,
    told: reports.told && problem !== reports.problem,
  };
}
