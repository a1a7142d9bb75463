import { loadEvidenceReader } from '../features/evidence/index.ts';
import { runData } from '../model/run-verdict.ts';
import { mergeShards } from '../report/merge.ts';
import { type ReporterChoice, reporterFor } from '../report/reporters.ts';
import { findSources, openGivenRun } from '../report/sources.ts';
import { openRun } from '../report/views.ts';
import { readProject } from '../runtime/settings.ts';
import { checkError, usageError, worstProblem } from '../util/errors.ts';
import type { Outcome } from './operation.ts';
import { type ReportOptions, reportRuns, type WrittenReports, writeReports } from './reports.ts';

async function reportEvidence(
  file: string,
  chosen: ReporterChoice[],
  options: ReportOptions,
): Promise<Outcome<WrittenReports & { evidence: object }>> {
  const { loadEvidence, loadShown, gatesProblem, renderEvidence } = await loadEvidenceReader();
  const reporter = chosen.filter(({ name, file: target }) => name !== 'terminal' || target);
  const unfit = reporter.find(({ name }) => !reporterFor(name).evidence);
  if (unfit) {
    throw usageError(
      'usage',
      `Evidence is reported as html or markdown. For ${unfit.name}, name its run files instead.`,
    );
  }
  const { shown, runs } = await loadShown(await loadEvidence(file, process.cwd()), openRun);
  const { evidence, edits } = shown;
  const written = await writeReports(runs, { ...options, reporter, failOnSkip: false }, shown);
  return {
    data: { evidence, ...written.data },
    problem: worstProblem([written.problem, edits ? checkError('evidence_failed', edits) : gatesProblem(evidence)]),
    text: written.text ?? (options.style && !edits ? renderEvidence(evidence, options.style) : undefined),
  };
}

/** Reports run files, folders of them, or evidence; without any, the project's latest run. HTML by default. */
export async function report(paths: string[], options: ReportOptions = {}): Promise<Outcome<WrittenReports>> {
  const { reporter = [{ name: 'html' }] } = options;
  // The job that merges shards may lack the variables that the config needs, so it is read only to find the last run.
  const projectDir = paths.length ? process.cwd() : (await readProject(options.config)).dir;
  const { runFiles, evidenceFile } = findSources(paths, projectDir);
  if (evidenceFile) return reportEvidence(evidenceFile, reporter, options);
  const given = [];
  for (const file of runFiles) given.push(await openGivenRun(file));
  const runs = mergeShards(given);
  return reportRuns(runs, { runs: runs.map((run) => ({ kind: run.kind, ...runData(run) })) }, { ...options, reporter });
}
