import { join } from 'node:path';
import { checkError, worstProblem } from '../../util/errors.ts';
import { displayPath, outputFolder, writeWhole } from '../../util/files.ts';
import { oneLine } from '../../util/text.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { addReportFlags, type ReportFlags, writeReports } from '../reporting.ts';

/** `-o report.html` plainly names a file and no folder. */
const HTML_FILE = /\.html?$/i;

/** HTML unless something else is asked for. */
function choicesOf({ reporter, outputDir }: ReportFlags): Required<Pick<ReportFlags, 'reporter'>> & ReportFlags {
  if (!outputDir || !HTML_FILE.test(outputDir)) return { reporter: reporter ?? [{ name: 'html' }], outputDir };
  const others = (reporter ?? []).filter(({ name, file }) => name !== 'html' || file);
  return { reporter: [{ name: 'html', file: outputDir }, ...others] };
}

async function reportRuns(context: Context, files: string[], flags: ReportFlags): Promise<Outcome> {
  const [{ readGivenRun }, { mergeShards }, { runData, runProblem }] = await Promise.all([
    import('../../report/sources.ts'),
    import('../../report/merge.ts'),
    import('../../report/views.ts'),
  ]);
  const given = [];
  for (const file of files) given.push(await readGivenRun(file));
  const runs = mergeShards(given);
  const reports = await writeReports(context, runs, choicesOf(flags));
  const problem = worstProblem([...runs.map((run) => runProblem(run, context.flags)), reports.problem]);
  if (reports.problem && reports.problem !== problem) context.progress(reports.problem.message);
  return {
    data: { runs: runs.map((run) => ({ kind: run.kind, ...runData(run) })), reports: reports.files },
    text: () => reports.text,
    problem,
    told: reports.told && problem !== reports.problem,
  };
}

async function reportEvidence(context: Context, file: string, flags: ReportFlags): Promise<Outcome> {
  const [{ readEvidence }, { evidenceReports }, { gatesProblem }, { renderEvidence }] = await Promise.all([
    import('../../features/evidence/format.ts'),
    import('../../features/evidence/reports.ts'),
    import('../../features/evidence/problem.ts'),
    import('../../features/evidence/view/terminal.ts'),
  ]);
  const loaded = { file, ...(await readEvidence(file)) };
  const { render, edits } = await evidenceReports(loaded);
  const { reporter, outputDir } = choicesOf(flags);
  const reports: { reporter: string; file: string }[] = [];
  let printed: string | undefined;
  for (const { name, file: given } of reporter) {
    if (name === 'terminal' && !given) continue;
    const { text, ending } = render(name);
    const target = given ?? join(outputDir ?? outputFolder(process.cwd(), 'reports'), `evidence.${ending}`);
    if (target === '-') printed = text;
    else {
      writeWhole(target, text);
      reports.push({ reporter: name, file: displayPath(target) });
      context.progress(oneLine(`Wrote the ${name} report to ${displayPath(target)}`));
    }
  }
  return {
    data: { evidence: loaded.evidence, reports },
    text: () => printed ?? (edits ? '' : renderEvidence(loaded.evidence, context.style)),
    problem: edits ? checkError('evidence_failed', edits) : gatesProblem(loaded.evidence),
  };
}

async function run(context: Context, [paths]: [string[]], flags: ReportFlags): Promise<Outcome> {
  const { findSources } = await import('../../report/sources.ts');
  // The job that merges shards may lack the variables that the config needs, so it is read only to find the last run.
  const projectDir = paths.length ? process.cwd() : (await context.settings()).project.dir;
  const { runFiles, evidenceFile } = findSources(paths, projectDir);
  return evidenceFile ? reportEvidence(context, evidenceFile, flags) : reportRuns(context, runFiles, flags);
}

export const define: Define = (program, act) => {
  const command = program
    .command('report')
    .summary('merge runs or shards into one HTML report')
    .description(
      'Merges runs and shards into one report, by default a self-contained HTML file. It exits as the runs did.',
    )
    .argument('[runs...]', 'run files, folders of them, or evidence (default: the latest run)');
  addReportFlags(command)
    .addHelpText(
      'after',
      examples(
        'report -o report.html',
        'report shards/ --reporter html=report.html,junit=junit.xml',
        'report evidence/latest',
      ),
    )
    .action(act(run));
  const output = command.options.find(({ short }) => short === '-o');
  const asFolder = output?.parseArg;
  output?.argParser((path) => (HTML_FILE.test(path) ? path : asFolder?.(path, path)));
};
