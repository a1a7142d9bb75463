// The last step of every operation that has runs: write the chosen reports, and decide the outcome.
import { join } from 'node:path';
import colors from 'picocolors';
import type { ShownEvidence } from '../features/evidence/index.ts';
import { runProblem } from '../model/run-verdict.ts';
import type { ViewedRun } from '../model/view.ts';
import { type ReporterChoice, reporterFor, STDOUT } from '../report/reporters.ts';
import { asProofError, worstProblem } from '../util/errors.ts';
import { displayPath, outputFolder, writeFileAtomic } from '../util/files.ts';
import type { CommonOptions, Outcome } from './operation.ts';

export interface ReportOptions extends CommonOptions {
  reporter?: ReporterChoice[];
  /** Where reports without a file go. */
  outputDir?: string;
}

export interface WrittenReports {
  reports: { reporter: string; file: string }[];
}

/** In the user's folder, names are stable, so that CI can find them; in ours, no run overwrites another's. */
function baseName([first, ...others]: ViewedRun[], outputDir: string | undefined): string {
  const { id, kind, shard } = first as ViewedRun;
  if (outputDir === undefined) return others.length ? `${id}-merged` : id;
  return others.length ? 'report' : kind + (shard ? `-${shard.index}-of-${shard.total}` : '');
}

/** Its problem is the first report that could not be written; the others still were. */
export async function writeReports(
  runs: ViewedRun[],
  { reporter = [], outputDir, failOnSkip, style, log, echo }: ReportOptions,
  evidence?: ShownEvidence,
): Promise<Outcome<WrittenReports>> {
  const outcome: Outcome<WrittenReports> = { data: { reports: [] } };
  const defaultFile = (ending: string): string =>
    join(
      outputDir ?? outputFolder(process.cwd(), 'reports'),
      `${evidence ? 'evidence' : baseName(runs, outputDir)}.${ending}`,
    );
  for (const { name, file: given } of reporter) {
    try {
      const { ending, load } = reporterFor(name);
      const file = given ?? (ending ? defaultFile(ending) : STDOUT);
      if (file === STDOUT && !style && name === 'terminal') continue;
      const options = { style: (file === STDOUT && style) || colors.createColors(false), failOnSkip, evidence };
      const text = await (await load()).render(runs, options);
      if (file !== STDOUT) {
        writeFileAtomic(file, text);
        outcome.data.reports.push({ reporter: name, file: displayPath(file) });
        log?.(`Wrote the ${name} report to ${displayPath(file)}`);
      } else if (style) {
        outcome.text = (outcome.text ?? '') + text;
        outcome.explained ||= name === 'terminal';
      } else echo?.(text);
    } catch (error) {
      outcome.problem ??= asProofError(error);
    }
  }
  return outcome;
}

/** The terminal report is always among the chosen ones, unless another is printed in its place. */
export async function reportRuns<Data>(
  runs: ViewedRun[],
  data: Data,
  options: ReportOptions,
): Promise<Outcome<Data & WrittenReports>> {
  const { reporter = [] } = options;
  const replaced = reporter.some(({ name, file }) => file === STDOUT || (name === 'terminal' && !file));
  const written = await writeReports(runs, {
    ...options,
    reporter: replaced ? reporter : [{ name: 'terminal' }, ...reporter],
  });
  const problem = worstProblem([...runs.map((run) => runProblem(run, options)), written.problem]);
  if (written.problem && written.problem !== problem) options.log?.(written.problem.message);
  return {
    data: { ...data, ...written.data },
    problem,
    text: written.text,
    explained: written.explained && problem !== written.problem,
  };
}
